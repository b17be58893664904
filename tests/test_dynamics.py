"""DynamicsFinder and ProcessApproximator."""

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import odeint, solve_ivp
from scipy.signal import lsim

import gmdh_nb as g

LORENZ = [["x", "y"], ["x", "y", "x*z"], ["z", "x*y"]]
T = np.linspace(0, 10, 2000)


def lorenz(t, noise, start=(-8, 8, 27), seed=0):
    path = odeint(lambda s, _: [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]], start, t)
    return pd.DataFrame(
        path + noise * path.std(axis=0) * np.random.default_rng(seed).normal(size=path.shape), columns=list("xyz")
    )


def terms(model):
    assert all(equation.intercept_ == 0 for equation in model.equations_.values())
    return [equation.terms_ for equation in model.equations_.values()]


@pytest.mark.parametrize("noise", [0, 0.01, 0.1])
@pytest.mark.parametrize("t", [T, np.sort(np.random.default_rng(0).uniform(0, 10, 2000))], ids=["even", "uneven"])
def test_lorenz(t, noise):
    model = g.DynamicsFinder().fit(lorenz(t, noise), t)
    assert terms(model) == LORENZ
    np.testing.assert_allclose(model.equations_["y"].coefficients_, [28, -1, -1], rtol=1e-4 + 2 * noise)


def test_standard_errors_match_the_scatter_over_draws():
    fits = [g.DynamicsFinder().fit(lorenz(T[:600], 0.02, seed=seed), T[:600]).equations_["z"] for seed in range(25)]
    fits = [fit for fit in fits if fit.terms_ == LORENZ[2]]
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
    t, rng = np.linspace(0, 30, 900), np.random.default_rng(0)
    u = np.repeat(rng.normal(size=30), 30) if held else np.sin(1.3 * t) + np.cos(0.4 * t)
    path = lsim(([[0, 1], [-2, -0.3]], [[0], [1.5]], [[1, 0]], [[0]]), u, t, [1, 0], interp=not held)[2]
    model = g.DynamicsFinder().fit(path + 0.01 * rng.normal(size=path.shape), t, u)
    assert terms(model) == [["x1"], ["x0", "x1", "u0"]]
    np.testing.assert_allclose(model.simulate([1, 0], t, u), path, atol=0.02)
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


def test_a_missing_term_is_reported():
    t = np.linspace(0, 30, 400)
    path = solve_ivp(lambda _, s: [s[1], -np.sin(s[0])], (0, 30), [2.6, 0], t_eval=t, rtol=1e-10).y.T
    path += 0.005 * np.random.default_rng(0).normal(size=path.shape)
    with pytest.warns(g.LackOfFitWarning, match="dx1_dt"):
        model = g.DynamicsFinder().fit(path, t)
    assert "x1: lack of fit" in model.summary() and not model.equations_["x0"].lack_of_fit_
