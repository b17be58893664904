"""Systems, fields and control, on simulations whose truth is known."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import RBFInterpolator
from scipy.optimize import minimize
from sklearn.exceptions import NotFittedError
from statsmodels.tsa.api import VAR

import gmdh_nb as g

pytestmark = pytest.mark.filterwarnings("error::gmdh_nb.PlanWarning")
NAMES = ["a", "b", "c", "driver", "noise", "drift"]


def lake(seed, at_once=False, n=200):
    rows = np.random.default_rng(seed).normal(size=(n, 6))
    for t in range(1, n):
        a, b, c, driver, _, drift = rows[t - 1]
        rows[t, 3:] += 0.6 * driver, 0, 0.7 * drift
        rows[t, :3] += 0.4 * a - 0.4 * c + 0.8 * (rows[t, 3] if at_once else driver), 0.5 * a, 0.5 * b + 0.3 * c
    return pd.DataFrame(rows, columns=NAMES)


@pytest.mark.parametrize("at_once", [False, True])
def test_osa_finds_the_roles(at_once):
    models = [g.OSA().fit(lake(seed, at_once)) for seed in range(10)]
    assert sum((m.endogenous_, m.exogenous_) == (NAMES[:3], ["driver"]) for m in models) >= 9


def test_osa_ignores_units_and_column_order():
    table = lake(0, True)
    plain, other = g.OSA().fit(table), g.OSA().fit(table[NAMES[::-1]] * [1e6, 1, 1e-6, 3, 1, 1] + 5)
    pd.testing.assert_frame_equal(plain.links_, other.links_.loc[NAMES, NAMES])
    np.testing.assert_allclose(other.predict(5).a - 5, plain.predict(5).a, atol=1e-6)


def test_a_scenario_solves_the_printed_system():
    table, future = lake(1, True), np.array([3.0, -1, 2])
    model = g.OSA().fit(table)
    path = pd.concat([table, model.predict(3, {"driver": future})])
    np.testing.assert_allclose(path.driver[-3:], future)
    for name in model.endogenous_:
        formula = model.equations_[name]
        delayed = [path[text.split("[")[0]].shift(-int(text.split("[t")[1][:-1] or 0))[-3:] for text in formula.inputs]
        np.testing.assert_allclose(formula(np.transpose(delayed)), path[name][-3:])
    pd.testing.assert_frame_equal(model.predict(3, path[["driver"]]), path[-3:], check_index_type=False)
    with pytest.raises(ValueError, match=r"not \['a'\]"):
        model.predict(3, {"a": 1})


@pytest.mark.parametrize("kind", [g.OSA, g.VectorForecaster])
def test_awkward_tables(kind):
    table = lake(2).assign(flat=1.0, twin=lambda t: t.a, grows=1.05 ** np.arange(200))
    table.iloc[[5, 50, 199], [0, 1]] = np.nan
    forecast = kind().fit(table).predict(2000)
    assert (forecast.flat == 1).all()
    growth = forecast.abs().max() / table.abs().max()
    assert growth.drop("grows").max() <= 1
    assert growth.grows == pytest.approx(1 + 0.05 * 2000, rel=0.1)  # it goes on in a straight line


def test_the_sparse_model_beats_the_full_one():
    macro = g.load_macro().drop(columns="realint").to_numpy()
    errors = np.array(
        [
            [f - macro[t : t + 4] for f in (g.VectorForecaster().fit(macro[:t]).predict(4), *full)]
            for t in range(120, 200, 16)
            for full in [[VAR(macro[:t]).fit(4, ic=ic).forecast(macro[:t], 4) for ic in ("aic", "bic")]]
        ]
    )
    ours, *theirs = np.abs(errors / np.diff(macro, axis=0).std(axis=0)).mean(axis=(0, 2, 3))
    assert ours < min(theirs)


def test_dated_series_with_seasons():
    sea = g.load_series("sea")
    table = pd.DataFrame({"sea": sea, "late": sea.shift(3)})
    forecast = g.VectorForecaster().fit(table[:-3]).predict(3)
    np.testing.assert_allclose(forecast.late, table.late[-3:], atol=0.1)
    assert forecast.index.equals(table.index[-3:])


def test_a_long_sample_gives_the_true_equations():
    table = lake(3, n=5000)
    equation = g.VectorForecaster().fit(table[NAMES[:3]], table[["driver"]]).equations_["a"]
    slopes = dict(
        zip(equation.inputs, equation(np.eye(len(equation.inputs))) - equation(0 * np.eye(len(equation.inputs))))
    )
    assert slopes == pytest.approx({"a[t-1]": 0.4, "c[t-1]": -0.4, "driver[t-1]": 0.8}, abs=0.04)


LAND = g.load_elevation()


@pytest.mark.parametrize("gap", [np.s_[20:30, 15:25], np.s_[:, 40:], np.random.default_rng(0).random((50, 50)) < 0.2])
def test_fields_beat_a_thin_plate(gap):
    ours = theirs = 0
    for i in range(0, 290, 108):
        land = LAND[i : i + 50, 340 - i : 390 - i]
        grid = land.copy()
        grid[gap] = np.nan
        gaps, filled = np.isnan(grid), g.FieldExtrapolator().fit_transform(grid)
        assert (filled[~gaps] == land[~gaps]).all() and gaps.any()
        ours += np.square(filled - land).sum()
        theirs += np.square(RBFInterpolator(np.argwhere(~gaps), land[~gaps])(np.argwhere(gaps)) - land[gaps]).sum()
    assert ours < theirs


def test_a_wave_is_continued():
    i, j = np.indices((40, 50))
    wave = np.sin(0.3 * i + 0.5 * j)
    np.testing.assert_allclose(g.FieldExtrapolator(margin=5).fit_transform(wave[5:-5, 5:-5]), wave, atol=0.1)


def test_a_large_far_gap_does_not_oscillate_and_its_error_is_foreseen():
    land = LAND[:70, :200]
    grid = land.copy()
    grid[:, 140:] = grid[50:60, 50:60] = np.nan
    model = g.FieldExtrapolator().fit(grid)
    filled, expected, gaps = model.transform(grid), model.expected_error(grid), np.isnan(grid)
    assert LAND.min() - 100 < filled.min() < filled.max() < LAND.max() + 100
    assert 0.4 < np.sqrt(np.mean(((filled - land)[gaps] / expected[gaps]) ** 2)) < 2.5
    assert not expected[~gaps].any()


def test_a_second_variable_helps():
    land, grid = LAND[:32, :32], LAND[:32, :32].copy()
    grid[10:22, 10:22] = np.nan
    alone, both = (
        g.FieldExtrapolator().fit_transform(each)
        for each in (grid, np.dstack([grid, land[:, :] / 7 + np.random.default_rng(0).normal(0, 0.3, land.shape)]))
    )
    assert np.abs(both[..., 0] - land).mean() < 0.5 * np.abs(alone - land).mean()


@settings(max_examples=12, deadline=None)
@given(
    st.integers(0, 10**6), st.integers(1, 24), st.integers(1, 24), st.floats(0, 1), st.sampled_from([0, 1e-9, 1, 1e9])
)
def test_any_small_grid_is_filled(seed, rows, columns, share, unit):
    rng = np.random.default_rng(seed)
    grid = np.where(rng.random((rows, columns)) < share, np.nan, unit * (3 + rng.random((rows, columns))))
    grid[0, 0] = 3 * unit
    model = g.FieldExtrapolator()
    filled = model.fit_transform(pd.DataFrame(grid)).to_numpy()
    assert (np.abs(filled - 3.5 * unit) <= 3 * unit).all() and np.isfinite(model.expected_error(grid)).all()


class Plant:
    def __init__(self, gain=((1, 0.5), (-0.3, 0.8)), noise=0.05):
        self.gain, self.noise, self.rng, self.y, self.d, self.leak = (
            np.array(gain),
            noise,
            np.random.default_rng(0),
            np.zeros(2),
            0,
            0,
        )

    def __call__(self, u):
        self.d = 0.9 * self.d + self.rng.normal(0, 0.03)
        self.y = (
            0.5 * self.y + self.gain @ [u["u"], u["v"]] + [self.d - self.leak, 0] + self.rng.normal(0, self.noise, 2)
        )
        return {"p": self.y[0], "q": self.y[1], "d": self.d}

    def log(self):
        settings = pd.DataFrame(np.random.default_rng(1).uniform(-2, 2, (200, 2)), columns=["u", "v"])
        return settings.join(pd.DataFrame([self(u) for _, u in settings.iterrows()]))


def normative(plant, controls=("u", "v"), **options):
    return g.NormativeForecaster(controls, ["p", "q"], ["d"], **options).fit(plant.log())


def test_recommended_controls_reach_the_targets():
    model, goals = normative(plant := Plant()), pd.DataFrame({"p": np.linspace(0, 2, 20), "q": 0.5})
    plan = model.recommend(goals)
    reached = pd.DataFrame([plant(u) for _, u in plan.controls.iterrows()])[["p", "q"]]
    assert not plan.problems and np.sqrt(np.mean((reached - goals) ** 2)) < 0.12
    np.testing.assert_allclose(plan.reach, goals, atol=1e-9)
    pd.testing.assert_frame_equal(model.predict(plan.controls), plan.reach)


@pytest.mark.parametrize(
    "plant, options, goals, expected",
    [
        (Plant(), {}, {"p": 50, "q": 0}, {"unreachable", "outside the range seen"}),
        (Plant(), {"bounds": {"u": (0, 0), "v": (0, 0.1)}}, {"p": 3, "q": 0}, {"unreachable", "bounds"}),
        (Plant(), {"bounds": {"u": (None, None), "v": (None, None)}}, {"p": 50, "q": 0}, {"outside the range seen"}),
        (
            Plant([[1, 0], [1, 0]]),
            {"controls": ["u"]},
            {"p": 1, "q": -1},
            {"unreachable", "fewer controls than targets"},
        ),
        (Plant([[1, 1], [2, 2]]), {}, {"p": 1, "q": -1}, {"unreachable", "singular"}),
        (Plant([[1, 0], [2, 0]]), {}, {"p": 1, "q": -1}, {"unreachable", "singular"}),
    ],
)
def test_problems_are_named(plant, options, goals, expected):
    with pytest.warns(g.PlanWarning):
        plan = normative(plant, **options).recommend(goals)
    assert set(plan.problems) == expected and plan.controls.abs().max().max() < 2 * max(goals.values())


def test_the_nearest_plan_is_the_bounded_optimum():
    model, goal = normative(Plant(), bounds={"u": (-1, 1), "v": (-1, 1)}), np.array([4, -3])
    spread = model.history_[:, :2].std(axis=0)
    best = minimize(
        lambda u: np.square((model.predict({"u": u[0], "v": u[1]}).iloc[0] - goal) / spread).sum(),
        [0, 0],
        bounds=[(-1, 1)] * 2,
    )
    with pytest.warns(g.PlanWarning):
        np.testing.assert_allclose(model.recommend({"p": 4, "q": -3}).controls.iloc[0], best.x, atol=1e-3)


def test_what_if_precedents_and_bad_questions():
    model = normative(Plant())
    assert model.precedent(dict(zip("pq", model.history_[17, :2]))).index.tolist() == [17]
    assert not model.recommend({"p": 1}).problems
    with pytest.warns(g.PlanWarning, match="u is 9"):
        model.predict({"u": 9})
    with pytest.raises(ValueError, match="'w'"):
        model.predict({"w": 1})


def test_experiments_in_any_order():
    table = pd.DataFrame(np.random.default_rng(0).random((20, 2)), [f"run {k}" for k in range(20)], ["dose", "before"])
    table["after"] = table.before + 3 * table.dose
    model = g.NormativeForecaster("dose", "after", "before", lags=0).fit(table)
    assert model.recommend({"after": 2}, {"before": 0.5}).controls.dose.item() == pytest.approx(0.5)
    assert model.precedent({"after": table.after["run 4"]}).index.tolist() == ["run 4"]


def test_the_closed_loop_holds_its_bounds_and_removes_an_offset():
    log, bounds = (plant := Plant()).log(), {"u": (-1, 1.2), "v": (-1, 1.2)}
    controller = g.PredictiveController(["u", "v"], ["p", "q"], ["d"], bounds=bounds).fit(log)
    first, plant.leak = controller.step(log, {"p": 1, "q": 0.5}), 0.4
    run = controller.simulate(plant, {"p": 1, "q": 0.5}, 80)
    np.testing.assert_allclose(run[["u", "v"]].iloc[0], first)
    np.testing.assert_allclose(run[["p", "q"]][20:].mean(), [1, 0.5], atol=0.03)
    assert run[["u", "v"]].stack().between(-1, 1.2).all() and run.p[20:].std() < 0.1
    with pytest.warns(g.PlanWarning):
        assert controller.step(log, {"p": 30}).tolist() == pytest.approx([1.2, 1.2])


def test_a_system_with_no_time_reads_only_its_own_past():
    with pytest.warns(g.CutShortWarning):
        model = g.VectorForecaster(max_time=0).fit(lake(0))
    assert all(text.startswith(f"{name}[") for name, equation in model.equations_.items() for text in equation.inputs)
    assert "drift[t-1]" in model.equations_["drift"].inputs


def test_a_scenario_from_polars():
    table = lake(1, True)
    model = g.OSA().fit(pl.DataFrame(table.to_dict("list")))
    expected = g.OSA().fit(table).predict(2, {"driver": [3.0, -1]})
    pd.testing.assert_frame_equal(model.predict(2, pl.DataFrame({"driver": [3.0, -1]})), expected)


def test_a_field_with_no_time_is_filled_by_a_membrane():
    plane = np.add.outer(np.arange(20.0), 2 * np.arange(20))
    grid = plane.copy()
    grid[8:12, 5:9] = np.nan
    with pytest.warns(g.CutShortWarning):
        model = g.FieldExtrapolator(max_time=0).fit(grid)
    assert model.cut_short_ and list(model.templates_.index) == ["membrane"]
    np.testing.assert_allclose(model.transform(grid), plane, atol=1e-3)


def test_a_field_is_plotted_with_or_without_a_grid_and_may_come_from_polars():
    grid = LAND[:16, :16].copy()
    grid[5:8, 5:8] = np.nan
    with pytest.raises(NotFittedError):
        g.FieldExtrapolator().plot()
    model = g.FieldExtrapolator().fit(pl.DataFrame(grid))
    filled = model.transform(grid)
    np.testing.assert_array_equal(model.transform(pl.DataFrame(grid)), filled)
    assert [bar.get_width() for bar in model.plot(ax=plt.Figure().gca()).patches] == list(model.templates_.error)
    np.testing.assert_array_equal(model.plot(grid, ax=plt.Figure().gca()).images[0].get_array(), filled)
    assert [ax.get_title() for ax in model.plot(grid)] == ["known", "filled", "expected error"]
    plt.close()


def test_the_plot_shows_the_true_step_responses():
    with pytest.raises(NotFittedError):
        g.PredictiveController().plot()
    model = normative(Plant(noise=1e-3))
    curves = model.plot(6, plt.Figure().gca(), output="q").lines
    spreads = model.history_[:, 2:4].std(axis=0)
    expected = np.outer(spreads * [-0.3, 0.8], 2 * (1 - 0.5 ** np.arange(7)))
    np.testing.assert_allclose([curve.get_ydata() for curve in curves], expected, atol=2e-3)


def test_a_log_from_polars_with_roles_by_position():
    log = Plant().log().set_axis(pd.date_range("2024", periods=200, name="day"))
    frame = pl.DataFrame({name: column.to_numpy() for name, column in log.reset_index().items()}).reverse()
    goals = {"p": [1.0, 1.2], "q": [0.5, 0.5]}
    named = g.PredictiveController(["u", "v"], ["p", "q"], "d", bounds={"v": (0, 0.3)}).fit(log)
    placed = g.PredictiveController([1, 2], [3, 4], 5, bounds={2: (0, 0.3)}).fit(frame)
    pd.testing.assert_frame_equal(placed.predict(pl.Series("u", [1.0, 0])), named.predict({"u": [1.0, 0]}))
    pd.testing.assert_series_equal(placed.step(frame, pl.DataFrame(goals)), named.step(log, goals))
    assert placed.step(frame, goals).v == pytest.approx(0.3)
