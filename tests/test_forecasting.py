"""One contract for all forecasters, and each method against an independent answer."""

import time
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from statsmodels.tsa.ar_model import AutoReg

import gmdh_nb as g
from gmdh_nb.data.calendars import find_timeline
from gmdh_nb.engine.origins import Trials, rolling_origins, trial_origins
from gmdh_nb.forecasting.analogues import Analogues
from gmdh_nb.forecasting.clusters import fitness
from gmdh_nb.terms.lags import CONSTANT, affordable_lags, lag_terms, linear_template, scaler_with_gaps, solved

METHODS = [
    g.Forecaster(),
    g.HarmonicForecaster(),
    g.TwoLevelForecaster(),
    g.TransitionForecaster(),
    g.AnalogueForecaster(),
    g.ClusterForecaster(n_clusters=5),
    g.ClusterForecaster(n_clusters=3, method="automata"),
    g.Forecaster(lags=2, strategy="direct", horizon=3),
    g.VectorForecaster(),
    g.OSA(),
]
each = pytest.mark.parametrize("method", METHODS, ids=repr)
QUARTERS = g.load_series("sea").resample("QS").mean()
SEA = QUARTERS[:72]
rng = np.random.default_rng(0)
ODD = {
    "constant": np.full(40, 3.0),
    "zeros": np.zeros(40),
    "zero-heavy": rng.poisson(0.2, 60),
    "negative": -5 - rng.random(50).cumsum(),
    "huge": 1e140 * rng.random(50),
    "tiny": 1e-140 * rng.random(50),
    "gappy": np.where(rng.random(90) < 0.3, np.nan, rng.random(90)),
    "boolean": rng.random(50) < 0.5,
}


@cache
def fitted(method):
    return clone(method).fit(SEA)


def in_polars(frame):
    return pl.DataFrame({name: column.to_numpy() for name, column in frame.items()})


def mackey_glass(n):
    x = [1.2] * 171
    while len(x) < 10 * (n + 300):
        x.append(x[-1] + 0.1 * (0.2 * x[-171] / (1 + x[-171] ** 10) - 0.1 * x[-1]))
    return np.array(x[::10][-n:])


@each
def test_dates_continue_and_row_order_and_units_do_not_matter(method):
    model = fitted(method)
    forecast = model.predict(30)
    band = model.predict_interval(30)
    assert model.season_length_ == 4 and forecast.index.equals(QUARTERS.index[72:102])
    assert (band.lower < forecast).all() and (forecast < band.upper).all()
    pd.testing.assert_series_equal(model.predict(5), forecast[:5])
    other = clone(method).fit(1024 * SEA.sample(frac=1, random_state=0))
    pd.testing.assert_series_equal(other.predict(30), 1024 * forecast, rtol=1e-8, check_freq=False)


@each
def test_summary_and_plot(method):
    for unfitted in method.summary, method.plot:
        with pytest.raises(NotFittedError):
            unfitted()
    model = fitted(method)
    assert model.summary().startswith(type(model).__name__) and not model.cut_short_
    ax = plt.Figure().gca()
    assert model.plot(ax=ax) is ax
    history, forecast = ax.lines
    np.testing.assert_array_equal(history.get_ydata(), SEA)
    np.testing.assert_array_equal(forecast.get_ydata(), model.predict(model.horizon_))


@each
def test_a_missing_row_is_a_gap(method):
    lost = SEA.index[[15, 37, 70]]
    model = clone(method).fit(SEA.drop(lost))
    np.testing.assert_array_equal(model.history_[:, 0], SEA.mask(SEA.index.isin(lost)))
    forecast = model.predict(6)
    assert forecast.index.equals(QUARTERS.index[72:78]) and forecast.between(SEA.min(), SEA.max()).all()


LATER = SEA.where(np.arange(72) < 62, 1000 * SEA[::-1].to_numpy())


def test_no_backtest_sees_its_future():
    first, second = (g.backtest(g.Forecaster(), y, 10, n_origins=2) for y in (SEA, LATER))
    pd.testing.assert_frame_equal(first.drop(columns="y"), second.drop(columns="y"))
    np.testing.assert_array_equal(first.forecast[10:], g.Forecaster().fit(SEA[:62]).predict(10))


@pytest.mark.parametrize("method", METHODS[1:], ids=repr)  # the automatic model forecasts only from its own end
def test_no_model_reads_past_an_origin(method):
    model = fitted(method)._learn(SEA.to_numpy()[:50, None], np.empty((50, 0)))
    paths = (model.ahead(y.to_numpy()[:, None], np.empty((72, 0)), np.array([58, 62]), 10) for y in (SEA, LATER))
    np.testing.assert_array_equal(*paths)


@pytest.mark.parametrize("method", [*METHODS, g.ClusterForecaster()], ids=repr)
def test_no_time_at_all_gives_a_model_whose_intervals_hold(method, tmp_path):
    with pytest.warns(g.CutShortWarning):
        model = clone(method).set_params(max_time=0).fit(SEA)
    band = model.predict_interval(8)
    assert QUARTERS[72:80].between(band.lower, band.upper).mean() >= 0.75
    assert (band.upper - band.lower).max() < 3 * np.ptp(SEA)
    g.save(model, tmp_path / "m.json")
    assert model.cut_short_ and "cut short" in g.load(tmp_path / "m.json").summary()


@pytest.mark.parametrize(
    "method, shape",
    [
        (g.Forecaster(lags=12, strategy="direct", horizon=500), 3000),
        (g.TwoLevelForecaster(60), 1200),
        (g.AnalogueForecaster(), (1500, 12)),
        (g.OSA(freedom=1000), (150, 16)),
    ],
    ids=repr,
)
def test_a_limit_bounds_a_fit_of_many_seconds(method, shape):
    y = np.random.default_rng(0).normal(size=shape).cumsum(axis=-1)
    start = time.process_time()
    with pytest.warns(g.CutShortWarning):
        method.set_params(max_time=0.1).fit(y)
    assert time.process_time() - start < 1


def test_waves_found_before_the_limit_are_kept(monkeypatch):
    y = np.sin(0.37 * np.arange(210))
    answers = iter([False])  # time for one wave, in the search on the first three quarters
    monkeypatch.setattr("gmdh_nb.forecasting.harmonic.out_of_time", lambda: next(answers, True))
    np.testing.assert_allclose(g.HarmonicForecaster().fit(y[:200]).predict(10), y[200:], atol=1e-6)


@each
@pytest.mark.parametrize("name", ODD)
def test_odd_series(method, name):
    y = ODD[name]
    model = clone(method).set_params(season_length=2).fit(y)
    forecast, band = model.predict(20), model.predict_interval(20)
    assert (np.abs(forecast) <= 10 * np.nanmax(np.abs(y * 1.0))).all() and np.isfinite(band).all()
    if name in ("constant", "zeros"):
        np.testing.assert_allclose(forecast, y[0], atol=1e-9)


@pytest.mark.parametrize("method", [*METHODS[:2], *METHODS[3:5], g.ClusterForecaster()], ids=repr)
def test_five_points(method):
    assert (np.abs(clone(method).fit([3, 1, 4, 1, 5]).predict(4) - 3) < 8).all()


@each
def test_save_and_load(method, tmp_path):
    model = fitted(method)
    g.save(model, tmp_path / "m.json")
    again = g.load(tmp_path / "m.json")
    pd.testing.assert_frame_equal(again.predict_interval(40), model.predict_interval(40))
    assert again.summary() == model.summary()


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.integers(3, 120), st.sampled_from([1, 4, 7, 12]), st.floats(0, 0.3))
def test_the_automatic_forecast_never_explodes(seed, n, p, gaps):
    rng = np.random.default_rng(seed)
    y = rng.standard_t(2, n).cumsum() * rng.choice([1, np.exp(np.arange(n) / 30)[-1]])
    y[3:][rng.random(n - 3) < gaps] = np.nan
    known = y[~np.isnan(y)]
    steepest_line = np.abs(known).max() + np.abs(np.diff(known)).max() * np.arange(1, 201)
    assert (np.abs(g.Forecaster(p).fit(y).predict(200)) <= steepest_line).all()


def test_counts_have_no_negative_bounds():
    spots = g.load_series("sunspots")
    assert g.Forecaster().fit(spots).predict_interval(15).lower.min() == 0
    assert g.Forecaster().fit(spots - 1).predict_interval(15).lower.min() < -10


def test_a_line_continues_indefinitely():
    np.testing.assert_allclose(g.Forecaster().fit(2 + 3 * np.arange(50)).predict(5000), 2 + 3 * np.arange(50, 5050))


@pytest.mark.parametrize("y", [g.load_series("sunspots"), g.load_series("lynx"), mackey_glass(400)], ids="slm")
def test_dynamics_are_found(y):
    trials = g.backtest(g.Forecaster(), y, 10, n_origins=6, step=6)
    errors = trials[["forecast", "naive"]].sub(trials.y, axis=0).abs().mean()
    assert errors.forecast < 0.65 * errors.naive


def test_intervals_cover():
    walks = np.random.default_rng(1).normal(0.2, 1, (200, 36)).cumsum(axis=1)
    bands = np.array([g.Forecaster().fit(y[:30]).predict_interval(6) for y in walks])
    assert 0.85 < ((bands[..., 0] < walks[:, 30:]) & (walks[:, 30:] < bands[..., 1])).mean() < 0.95


def test_the_textbook_form_is_an_autoregression():
    y = g.load_series("lynx").to_numpy(float)
    ours = g.Forecaster(estimator=LinearRegression(), lags=4).fit(y).predict(15)
    np.testing.assert_allclose(ours, AutoReg(y, 4).fit().forecast(15))


def test_outside_variables():
    dates = pd.date_range("2020-01-01", periods=110)
    X = pd.DataFrame({"price": np.random.default_rng(0).normal(size=110)}, dates)
    y = 50 - 4 * X.price + np.random.default_rng(1).normal(0, 0.1, 110)
    model = g.Forecaster().fit(y[:100].rename("sales"), X)
    np.testing.assert_allclose(model.predict(10, X), y[100:], atol=0.5)
    with pytest.raises(ValueError, match=r"'price'.*2020-04-15"):
        model.predict(10, X.drop(dates[105]))
    with pytest.raises(ValueError, match="price"):
        model.predict(10)
    held = model.predict(3, np.full(3, X.price.iloc[99]))
    np.testing.assert_array_equal(model.plot(3, ax=plt.Figure().gca()).lines[1].get_ydata(), held)
    with pytest.raises(ValueError, match="2020-01-03"):
        model.fit(pd.concat([y, y[2:3]]))


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("step", ["MS", "ME", "QE", "QS-FEB", "YE", "BMS", "BME", "W", "D", "B", "h", "15min", "3D"])
def test_timelines_agree_with_pandas(step, zone):
    dates = pd.date_range("2021-02-20", periods=60, freq=step, tz=zone)
    kept = np.delete(np.arange(50), [1, 7, 8, 30])
    timeline, positions = find_timeline(dates[kept])
    assert (positions == kept).all() and (timeline.index(np.arange(60)) == dates).all()


@pytest.mark.parametrize("seed", range(4))
def test_harmonic_frequencies(seed):
    rng, truth = np.random.default_rng(seed), [0.37, 1.13, 2.2]
    y = np.sin(np.outer(np.arange(300), truth) + rng.uniform(0, 7, 3)) @ rng.uniform(0.5, 1.5, 3)
    model = g.HarmonicForecaster().fit(y + 0.1 * y.std() * rng.normal(size=300))
    np.testing.assert_allclose(model.frequencies_, truth, atol=1e-3)
    np.testing.assert_allclose(model.formula_(np.arange(300.0, 305)[:, None]), model.predict(5))
    assert model.intensity_ > 0.95 > 0.3 > g.HarmonicForecaster().fit(rng.normal(size=300)).intensity_


def test_an_implicit_system_is_solved():
    terms = np.array([CONSTANT, *lag_terms([0, 1], [0, 1])])
    coef = np.array([[1, 0, 0.5, 0.2, 0], [2, -0.3, 0, 0, 0.4]])
    now = solved(linear_template(terms, coef, np.zeros(2))).run(np.array([[3.0, 5]]), np.array([1]), 1)[0, 0]
    np.testing.assert_allclose(coef @ [1, *now, 3, 5], now)


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.integers(3, 8), st.integers(0, 2))
def test_analogues_against_brute_force(seed, width, transform):
    Z = np.random.default_rng(seed).normal(size=(60, 2))

    def distance(past, now):
        slope = np.clip(np.polyfit(past, now, 1)[0], 0.5, 2) if transform == 2 else 1
        return width * np.var(now - slope * past) if transform else np.square(now - past).sum()

    expected = [sum(map(distance, Z[end - width : end].T, Z[50 - width : 50].T)) for end in range(width, 47)]
    ends, squares, _ = Analogues((0, 1), width, 5, 2, transform, 4, np.ones(2)).find(Z, np.array([50]), 60)
    np.testing.assert_allclose(squares[0], np.sort(expected)[:5])
    assert (ends[0] == np.argsort(expected)[:5] + width).all()


def test_analogues_pick_the_telling_variable_and_forecast_events():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=["a", "cause", "b"])
    model = g.AnalogueForecaster(horizon=1).fit((X.cause.shift() > 0).rename("event"), X)
    assert model.settings_["variables"] == ["cause"]
    assert model.predict_event(1, above=0.5).item() == model.predict(1).item() == (X.cause.iloc[-1] > 0)


def test_an_automatons_fitness_is_its_forecast_of_each_label():
    labels, counts, expected = np.random.default_rng(0).integers(0, 3, 40), np.full((3, 3), 1 / 3), 0
    for a, b in zip(labels, labels[1:]):  # noqa: RUF007
        expected += np.log(counts[a, b] / counts[a].sum())
        counts[a, b] += 1
    assert fitness(np.zeros((1, 1, 3), int), labels) == pytest.approx(expected)


def test_physical_clusters_are_followed():
    y = np.tile([0, 5, 10], 40) + np.random.default_rng(0).normal(0, 0.2, 120)
    np.testing.assert_allclose(g.ClusterForecaster().fit(y).predict(4), [0, 5, 10, 0], atol=0.6)


def test_many_series():
    parts = {"sea": SEA, 7: SEA[:50] * 2, "one": SEA[3:4], "two": SEA[:2], "empty": SEA[:9] * np.nan}
    long = pd.concat(parts, names=["unique_id", "ds"]).rename("y").reset_index()
    result = g.forecast_many(long, 3)
    by_name = result.set_index(["unique_id", "ds"])
    assert by_name.naive.groupby(level=0, sort=False).all().tolist() == [False, False, True, True, True]
    np.testing.assert_allclose(result.forecast[:3], g.Forecaster().fit(SEA).predict(3))
    assert list(result.ds[6:9]) == list(SEA.index[4:7]) and (result.forecast[6:9] == SEA.iloc[3]).all()
    pd.testing.assert_frame_equal(g.forecast_many(long, 3, n_jobs=2), result)
    shuffled = g.forecast_many(long.sample(frac=1, random_state=0), 3).set_index(["unique_id", "ds"])
    pd.testing.assert_frame_equal(shuffled.reindex(by_name.index), by_name)
    with pytest.raises(ValueError, match=r"'sea'.*1950-01-01"):
        g.forecast_many(pd.concat([long, long[:1]]), 3)


def test_many_series_with_a_future():
    long = pd.DataFrame({"unique_id": "a", "ds": range(1, 64), "x": np.random.default_rng(0).normal(size=63)})
    long["y"] = 3 * long.x
    np.testing.assert_allclose(g.forecast_many(long[:60], 3, future=long[60:]).forecast, long.y[60:], atol=1e-6)
    long = in_polars(long)
    np.testing.assert_allclose(g.forecast_many(long[:60], 3, future=long[60:]).forecast, long["y"][60:], atol=1e-6)


@pytest.mark.parametrize("method", [g.HarmonicForecaster(), g.AnalogueForecaster(), g.Forecaster(lags=3)], ids=repr)
def test_the_shared_trials_do_not_see_their_future(method):
    model = clone(method).fit(SEA)
    changed = np.r_[model.history_[:60], 3 - 2 * model.history_[60:]]
    (_, origins, plain), (_, _, other) = (model._tried(Y, model.drivers_) for Y in (model.history_, changed))
    assert (origins <= 60).sum() > 10
    np.testing.assert_allclose(other[origins <= 60], plain[origins <= 60])


def test_origins_count_back_from_the_last_and_meet_every_season():
    assert rolling_origins(20, 9, 4, 10).tolist() == [12, 16, 20]
    assert rolling_origins(20, 0, 4, 2).tolist() == [16, 20]
    origins = trial_origins(1200, 700, 12)
    assert origins[0] >= 700 and origins[-1] == 1199 and set(origins % 12) == set(range(12))


def test_scores_of_paths_against_sums_written_out():
    rng = np.random.default_rng(0)
    Y = np.where(rng.random((12, 2)) < 0.2, np.nan, rng.normal(size=(12, 2)))
    origins = np.array([3, 7, 10])
    steps = np.array([0, 1, 4])
    paths = rng.normal(size=(5, 3, 3, 2))
    importance = rng.random((3, 3))
    absolute = np.zeros((5, 2))
    squared = np.zeros((5, 2))
    for i, s, j in np.ndindex(3, 3, 2):
        t = origins[i] + steps[s]
        if t < len(Y) and not np.isnan(Y[t, j]):
            absolute[:, j] += importance[i, s] * abs(paths[:, i, s, j] - Y[t, j])
            squared[:, j] += (paths[:, i, s, j] - Y[t, j]) ** 2 / [4, 9][j]
    trials = Trials(Y, origins, steps)
    np.testing.assert_allclose(trials.absolute(paths, importance), absolute)
    np.testing.assert_allclose(trials.squared(paths, np.array([2, 3])), squared)
    assert np.isposinf(trials.absolute(paths * np.nan)).all()


def test_lags_and_spreads_allow_for_gaps():
    Z = np.random.default_rng(0).normal(size=(140, 3))
    Z[::7, 0] = np.nan  # of each six known values, lag 3 leaves three and lag 4 leaves two
    assert affordable_lags(Z, range(1, 10)) == [1, 2, 3]
    assert affordable_lags(Z[:, 1:], [1, 2, 50]) == [1, 2, 50]
    np.testing.assert_allclose(scaler_with_gaps(Z), [np.nanmean(Z, axis=0), np.nanstd(Z, axis=0)])


def test_the_equations_of_two_levels_are_those_that_forecast():
    model = fitted(METHODS[2])
    assert list(model.equations_) == ["s1", "s2", "s3", "s4", "mean"]
    years = pd.DataFrame(np.r_[SEA, model.predict(4)].reshape(-1, 4), columns=["s1", "s2", "s3", "s4"])
    years["year"] = years.index
    known = {f"{name}[t{-lag or ''}]": years[name].iloc[-1 - lag] for name in years for lag in range(4)}
    for season in "s1", "s2", "s3", "s4":
        equation = model.equations_[season]
        row = np.array([[known[name] for name in equation.inputs]], float)
        assert equation.run(row).item() == pytest.approx(known[f"{season}[t]"])


def test_the_harmonic_equation_is_its_formula():
    model = fitted(METHODS[1])
    [(name, equation)] = model.equations_.items()
    assert name == SEA.name
    np.testing.assert_allclose(equation(np.arange(72.0, 77)[:, None]), model.predict(5))


def test_polars_series_and_frames():
    table = SEA.rename("y").rename_axis("ds").reset_index().assign(x=np.random.default_rng(0).normal(size=72))
    table["y"] += table.x
    dated = table.set_index("ds")
    frame = in_polars(table).with_columns(pl.col("ds").cast(pl.Date))
    expected = g.Forecaster().fit(dated.y[:60], dated[["x"]]).predict(5, dated[["x"]])
    forecast = g.Forecaster().fit(frame["ds", "y"][:60].reverse(), frame["ds", "x"]).predict(5, frame["ds", "x"])
    np.testing.assert_array_equal(forecast.y, expected)
    assert list(forecast.index) == list(expected.index)
    forecast = g.Forecaster(4).fit(frame["y"][:60], frame["x"][:60]).predict(5, frame["x"][60:65])
    np.testing.assert_array_equal(forecast, expected)
    ours, theirs = (g.backtest(g.VectorForecaster(), y, 2, n_origins=1) for y in (in_polars(table), dated))
    pd.testing.assert_frame_equal(ours, theirs)
    with pytest.raises(ValueError, match="holds dates"):
        g.Forecaster().fit(frame.with_columns(again=pl.col("ds")))


def test_long_tables_in_backtests_and_from_polars():
    long = pd.concat({"b": SEA[:30], "a": 2 * SEA[:20]}, names=["unique_id", "ds"]).rename("y").reset_index()
    table = g.backtest(g.Forecaster(), long, 3, n_origins=2)
    alone = g.backtest(g.Forecaster(), 2 * SEA[:20], 3, n_origins=2)
    assert table.unique_id.tolist() == ["b"] * 6 + ["a"] * 6
    pd.testing.assert_frame_equal(table[6:].drop(columns="unique_id").reset_index(drop=True), alone)
    pd.testing.assert_frame_equal(g.backtest(g.Forecaster(), in_polars(long), 3, n_origins=2), table)
    pd.testing.assert_frame_equal(g.forecast_many(in_polars(long), 3), g.forecast_many(long, 3))
    with pytest.raises(ValueError, match=r"Series 'a'.*over 20 values"):
        g.backtest(g.Forecaster(), long, 3, n_origins=2, step=17)
