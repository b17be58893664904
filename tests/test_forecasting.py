"""One contract for all forecasters, and each method against an independent answer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from statsmodels.tsa.ar_model import AutoReg

import gmdh_nb as g
from gmdh_nb.data.calendars import find_timeline
from gmdh_nb.forecasting.analogues import Analogues
from gmdh_nb.forecasting.clusters import fitness
from gmdh_nb.terms.lags import CONSTANT, lag_terms, linear_template, solved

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
SEA = g.load_series("sea")[:144]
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


def mackey_glass(n):
    x = [1.2] * 171
    while len(x) < 10 * (n + 300):
        x.append(x[-1] + 0.1 * (0.2 * x[-171] / (1 + x[-171] ** 10) - 0.1 * x[-1]))
    return np.array(x[::10][-n:])


@each
def test_dates_continue_and_row_order_and_units_do_not_matter(method):
    model = clone(method).fit(SEA)
    forecast, band = model.predict(30), model.predict_interval(30)
    assert model.season_length_ == 12 and forecast.index.equals(g.load_series("sea").index[144:174])
    assert (band.lower < forecast).all() and (forecast < band.upper).all()
    pd.testing.assert_series_equal(model.predict(5), forecast[:5])
    pd.testing.assert_series_equal(clone(method).fit(SEA.sample(frac=1, random_state=0)).predict(30), forecast)
    np.testing.assert_allclose(clone(method).fit(1024 * SEA).predict(30), 1024 * forecast, rtol=1e-5)
    assert model.summary().startswith(type(model).__name__)


@each
def test_a_missing_row_is_a_gap(method):
    lost = SEA.index[[30, 77, 142]]
    dropped, blank = (clone(method).fit(y).predict(6) for y in (SEA.drop(lost), SEA.mask(SEA.index.isin(lost))))
    pd.testing.assert_series_equal(dropped, blank)
    assert dropped.index[0] == pd.Timestamp("1962-01-01")


@each
def test_no_trial_sees_its_future(method):
    later = SEA.where(np.arange(144) < 130, 1000 * SEA[::-1].to_numpy())
    first, second = (g.backtest(method, y, 14, n_origins=2).drop(columns="y") for y in (SEA, later))
    pd.testing.assert_frame_equal(first, second)
    model, Y = clone(method).fit(SEA[:100]), [y.to_numpy()[:, None] for y in (SEA, later)]
    learned = model._learn(Y[0][:94], np.empty((94, 0))) if method is not METHODS[0] else None
    if learned:  # nor does a fitted model, when it is handed the whole series
        forecasts = (learned.ahead(y, np.empty((144, 0)), np.array([118, 130]), 14) for y in Y)
        np.testing.assert_array_equal(*forecasts)


@each
@pytest.mark.parametrize("name", ODD)
def test_odd_series(method, name):
    y = ODD[name]
    model = clone(method).set_params(season_length=4).fit(y)
    forecast, band = model.predict(20), model.predict_interval(20)
    assert (np.abs(forecast) <= 10 * np.nanmax(np.abs(y * 1.0))).all() and np.isfinite(band).all()
    if name in ("constant", "zeros"):
        np.testing.assert_allclose(forecast, y[0], atol=1e-9)


@pytest.mark.parametrize("method", [*METHODS[:2], *METHODS[3:5], g.ClusterForecaster()], ids=repr)
def test_five_points(method):
    assert (np.abs(clone(method).fit([3, 1, 4, 1, 5]).predict(4) - 3) < 8).all()


@each
def test_save_and_load(method, tmp_path):
    model = clone(method).fit(SEA.tz_localize("Europe/Kyiv"))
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
    assert np.abs(g.Forecaster(p).fit(y).predict(200)).max() <= 1000 * np.nanmax(np.abs(y))


def test_counts_have_no_negative_bounds():
    spots = g.load_series("sunspots")
    assert g.Forecaster().fit(spots).predict_interval(15).lower.min() == 0
    assert g.Forecaster().fit(spots - 1).predict_interval(15).lower.min() < -10


def test_a_line_continues_indefinitely():
    np.testing.assert_allclose(g.Forecaster().fit(2 + 3 * np.arange(50)).predict(5000), 2 + 3 * np.arange(50, 5050))


@pytest.mark.parametrize("y", [g.load_series("sunspots"), g.load_series("lynx"), mackey_glass(400)], ids="slm")
def test_dynamics_are_found(y):
    trials = g.backtest(g.Forecaster(), y, 10, n_origins=12, step=3)
    errors = trials[["forecast", "naive"]].sub(trials.y, axis=0).abs().mean()
    assert errors.forecast < 0.65 * errors.naive


def test_intervals_cover():
    walks = np.random.default_rng(1).normal(0.2, 1, (200, 66)).cumsum(axis=1)
    bands = np.array([g.Forecaster().fit(y[:60]).predict_interval(6) for y in walks])
    assert 0.85 < ((bands[..., 0] < walks[:, 60:]) & (walks[:, 60:] < bands[..., 1])).mean() < 0.95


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
    with pytest.raises(ValueError, match="2020-01-03"):
        model.fit(pd.concat([y, y[2:3]]))


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("step", ["MS", "ME", "QE", "QS-FEB", "YE", "BMS", "BME", "W", "D", "B", "h", "15min", "3D"])
def test_timelines_agree_with_pandas(step, zone):
    dates = pd.date_range("2021-02-20", periods=60, freq=step, tz=zone)
    kept = np.delete(np.arange(50), [1, 7, 8, 30])
    timeline, positions = find_timeline(dates[kept])
    assert (positions == kept).all() and (timeline.index(np.arange(60)) == dates).all()


@pytest.mark.parametrize("seed", range(10))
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


@pytest.mark.parametrize("method", [g.HarmonicForecaster(), g.AnalogueForecaster(), g.Forecaster(lags=3)], ids=repr)
def test_the_shared_trials_do_not_see_their_future(method):
    model = clone(method).fit(SEA)
    changed = np.r_[model.history_[:120], 3 - 2 * model.history_[120:]]
    (_, origins, plain), (_, _, other) = (model._tried(Y, model.drivers_) for Y in (model.history_, changed))
    assert (origins <= 120).sum() > 10
    np.testing.assert_allclose(other[origins <= 120], plain[origins <= 120])
