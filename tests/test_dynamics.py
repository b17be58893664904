"""DynamicsFinder and ProcessApproximator."""

import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.integrate import odeint, solve_ivp
from scipy.signal import lsim

import gmdh_nb as g

LORENZ = [["x", "y"], ["x", "y", "x*z"], ["z", "x*y"]]
T = np.linspace(0, 10, 2000)
UNEVEN = np.sort(np.random.default_rng(0).uniform(0, 10, 2000))


def lorenz(t, noise, start=(-8, 8, 27), seed=0):
    path = odeint(lambda s, _: [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]], start, t)
    return pd.DataFrame(
        path + noise * path.std(axis=0) * np.random.default_rng(seed).normal(size=path.shape), columns=list("xyz")
    )


def terms(model):
    assert not model.intercept_.any()
    return model.terms_


@pytest.mark.parametrize("t, noise", [(T, 0), (T, 0.1), (UNEVEN, 0), (UNEVEN, 0.1)])
def test_lorenz(t, noise):
    model = g.DynamicsFinder().fit(lorenz(t, noise), t)
    assert terms(model) == LORENZ
    np.testing.assert_allclose(model.coefficients_[1], [28, -1, -1], rtol=1e-4 + 2 * noise)


def test_standard_errors_match_the_scatter_over_draws():
    t = np.linspace(0, 12, 150)
    path = np.c_[np.cos(t), np.sin(t)]
    noises = 0.02 * np.random.default_rng(0).normal(size=(25, *path.shape))
    fits = [g.DynamicsFinder(degree=1).fit(path + noise, t).equations_["x0"] for noise in noises]
    fits = [fit for fit in fits if fit.terms_ == ["x1"]]
    assert len(fits) >= 23
    ratios = np.std([fit.coefficients_ for fit in fits], axis=0) / np.mean(
        [fit.standard_errors_ for fit in fits], axis=0
    )
    assert (abs(np.log(ratios)) < 0.5).all()


def test_order_units_gaps_and_dates():
    states = lorenz(T, 0.01)
    states.iloc[500:700] = states.iloc[::37, 1] = np.nan
    plain = g.DynamicsFinder().fit(states, T)
    dated = (
        (states * [1e5, 1, 1e-4])
        .set_axis(pd.Timestamp("2020") + pd.to_timedelta(T, "D"))
        .sample(frac=1, random_state=0)
    )
    other = g.DynamicsFinder().fit(dated)
    assert terms(plain) == terms(other) == LORENZ
    np.testing.assert_allclose(
        other.equations_["z"].coefficients_, plain.equations_["z"].coefficients_ * [1, 1e-9], rtol=1e-5
    )


def test_several_short_trajectories():
    runs = [lorenz(T[:80], 0.005, start) for start in np.random.default_rng(0).normal(0, 12, (6, 3))]
    assert terms(g.DynamicsFinder().fit(runs, T[1])) == LORENZ


@pytest.mark.parametrize("held", [False, True])
def test_controls(held):
    t = np.linspace(0, 30, 900)
    rng = np.random.default_rng(0)
    u = np.repeat(rng.normal(size=30), 30) if held else np.sin(1.3 * t) + np.cos(0.4 * t)
    path = lsim(([[0, 1], [-2, -0.3]], [[0], [1.5]], [[1, 0]], [[0]]), u, t, [1, 0], interp=not held)[2]
    model = g.DynamicsFinder().fit(path + 0.01 * rng.normal(size=path.shape), t, u)
    assert terms(model) == [["x1"], ["x0", "x1", "u0"]]
    np.testing.assert_allclose(model.simulate([1, 0], t, u), path, atol=0.02)
    np.testing.assert_allclose(model.simulate([1, 0], t[:40], {"u0": u[:40]}), path[:40], atol=0.02)
    with pytest.raises(ValueError, match="u0"):
        model.simulate([1, 0], t)


@pytest.mark.parametrize("kind", ["noise", "walk", "constant"])
def test_no_dynamics_gives_no_terms(kind):
    noise = np.random.default_rng(0).normal(size=(300, 2))
    assert terms(
        g.DynamicsFinder().fit({"noise": noise, "walk": noise.cumsum(0), "constant": 0 * noise + [0, 3]}[kind])
    ) == [[], []]


def test_divergence_is_reported_with_its_time():
    t = np.linspace(0, 0.8, 100)
    model = g.DynamicsFinder().fit(pd.Series(1 / (1 - t), t, name="heat"))
    np.testing.assert_allclose(model.simulate({"heat": 1.0}, t).heat, 1 / (1 - t), rtol=1e-5)
    with pytest.raises(ValueError, match=r"diverges near t = (1|0\.9999).*'heat'"):
        model.simulate([1.0], [0, 2])


@pytest.mark.parametrize(
    "states, t, message",
    [
        (np.ones((9, 1)), [0, 1, 2, 3, 3, 4, 5, 6, 7], "time 3 occurs"),
        (np.ones((9, 1)), [0, 1], "2 times"),
        (np.ones((5, 1)), None, "at least 8"),
        (np.ones((9, 1)), -1, "positive"),
        (pd.DataFrame({"a": list("abcdefghi")}), None, "'a' holds text"),
    ],
)
def test_bad_trajectories(states, t, message):
    with pytest.raises(ValueError, match=message):
        g.DynamicsFinder().fit(states, t)


def test_a_process_in_calendar_years():
    years = np.arange(1980, 2020)
    truth = pd.DataFrame({"t": 3 + 0.01 * (years - 1990.0) ** 3, "s": -2.0 * years}, years)
    model = g.ProcessApproximator().fit(truth.mask(truth.index.to_frame().eq(1985).to_numpy() & [True, False])[::-1])
    pd.testing.assert_frame_equal(model.predict(years), truth)
    assert model.models_["s"].terms_ == ["s"]
    with pytest.raises(ValueError, match="numbers"):
        model.predict(pd.date_range("2020", periods=2))


def test_a_process_shows_each_variable_by_itself():
    t = np.linspace(10, 30, 41)
    s = (t - 20) / 10
    model = g.ProcessApproximator(3).fit(pd.DataFrame({"a": 1 + 2 * s**2, "$b_{$": 5 - s + 3 * s**3}), t)
    assert model.terms_ == [["s^2"], ["s", "s^3"]]
    np.testing.assert_allclose(model.intercept_, [1, 5])
    np.testing.assert_allclose(model.coefficients_[1], [-1, 3])
    np.testing.assert_allclose(model.equations_["a"](t[:, None]), 1 + 2 * s**2)
    assert model.path_.loc["a"].terms[1] == ["s^2"]
    assert "a: 1 of 3 terms" in model.summary()
    for output in "$b_{$", 1:
        ax = model.plot(output=output)
        ax.figure.canvas.draw()
        assert ax.get_title() == "$b_{$" and ax.lines[1].get_xdata()[0] == 2
        plt.close(ax.figure)


def test_polars_states_times_controls_and_start():
    t = np.linspace(0, 12, 120)
    push = np.sin(2 * t)
    states = pl.DataFrame({"level": (np.sin(2 * t) - 2 * np.cos(2 * t) + 2 * np.exp(-t)) / 5})
    for controls in pl.DataFrame({"push": push}), pl.Series("push", push):
        model = g.DynamicsFinder(1).fit(states, pl.Series(t), controls)
        assert model.coefficients_[0].to_dict() == pytest.approx({"level": -1, "push": 1}, rel=1e-4)
        for start in states.head(1), pl.Series([0.0]):
            np.testing.assert_allclose(model.simulate(start, pl.Series(t[:9]), controls[:9]), states[:9], atol=1e-4)
    halves = g.DynamicsFinder(1).fit([states[:60], states[60:]], t[1], [controls[:60], controls[60:]])
    assert halves.terms_ == [["level", "push"]]
    days = pl.Series(pd.date_range("2020", periods=20).to_numpy())
    line = g.ProcessApproximator(2).fit(pl.Series("count", np.arange(20.0)), days)
    assert line.predict(days)["count"].to_dict() == pytest.approx(dict(zip(days, range(20))))


def test_the_plot_has_each_coefficient_in_its_cell():
    t = np.linspace(0, 6, 100)
    states = pd.DataFrame({"$a_{$": 2 * t, "b": np.exp(-t / 2)})
    ax = g.DynamicsFinder(1).fit(states, t).plot()
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["(intercept)", "b"]
    assert {text.get_position(): text.get_text() for text in ax.texts} == {(0, 0): "2", (1, 1): "-0.5"}
    plt.close(ax.figure)


def test_with_no_time_every_state_still_has_an_equation():
    t = np.linspace(0, 12, 150)
    with pytest.warns(g.CutShortWarning):
        model = g.DynamicsFinder(1, max_time=0).fit(np.c_[np.cos(t), np.sin(t)], t)
    assert model.cut_short_ and "cut short" in model.summary()
    np.testing.assert_allclose(model.predict([[1, 0], [0, 1]]), [[0, 1], [-1, 0]], atol=1e-5)


@pytest.mark.filterwarnings("ignore::gmdh_nb.LackOfFitWarning")
def test_a_time_limit_bounds_a_long_search():
    states = lorenz(T, 0.1)
    start = time.process_time()
    with pytest.warns(g.CutShortWarning):
        g.DynamicsFinder(6, max_time=0.1).fit(states, T)
    assert time.process_time() - start < 1


def test_a_missing_term_is_reported():
    t = np.linspace(0, 30, 400)
    path = solve_ivp(lambda _, s: [s[1], -np.sin(s[0])], (0, 30), [2.6, 0], t_eval=t, rtol=1e-10).y.T
    path += 0.005 * np.random.default_rng(0).normal(size=path.shape)
    with pytest.warns(g.LackOfFitWarning, match="dx1_dt"):
        model = g.DynamicsFinder().fit(path, t)
    assert "x1: lack of fit" in model.summary() and not model.equations_["x0"].lack_of_fit_
