"""Dates as users hold them: every regular calendar goes on rightly, and what is not time is refused."""

import datetime as dt
from itertools import product

import numpy as np
import pandas as pd
import pytest
from dateutil import tz
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.tseries.holiday import USFederalHolidayCalendar

import gmdh_nb as g
from gmdh_nb.data.calendars import find_timeline

offsets = pd.offsets
SHOWN_BY_DATES = [
    *[
        "D",
        "3D",
        "W-WED",
        "2W-MON",
        "B",
        "2B",
        "3B",
        "MS",
        "ME",
        "BMS",
        "BME",
        "QS-FEB",
        "QE",
        "BQE",
        "YS",
        "YE-JUN",
        "2MS",
        "h",
        "15min",
        "7h",
        "bh",
        "SMS",
        "SME",
        "SMS-10",
    ],
    *["WOM-1MON", "WOM-4THU", offsets.LastWeekOfMonth(weekday=4), "3WOM-3FRI"],
    offsets.CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat"),
    offsets.CustomBusinessDay(weekmask="Sat Sun Mon Tue Wed"),
    offsets.CustomBusinessDay(weekmask="Tue Fri"),
    offsets.BusinessHour(start=["08:30", "14:00"], end=["12:30", "17:00"]),
    offsets.CustomBusinessHour(start="10:00", end="20:00", weekmask="Tue Wed Thu Fri Sat"),
]
STATED_ONLY = [
    offsets.CustomBusinessDay(calendar=USFederalHolidayCalendar()),
    offsets.CustomBusinessHour(holidays=["2021-06-02", "2021-06-09", "2021-07-01"]),
    offsets.CustomBusinessMonthEnd(calendar=USFederalHolidayCalendar()),
    offsets.FY5253Quarter(weekday=5, startingMonth=1, variation="nearest"),
    offsets.BusinessHour(3),
    offsets.Easter(),
    pd.DateOffset(months=2),
    pd.DateOffset(days=10),
]


def noise(index):
    return pd.Series(50 + np.random.default_rng(0).normal(size=len(index)), index)


def following(index, h):
    timeline, positions = find_timeline(index)
    return list(timeline.index(positions.max() + 1 + np.arange(h)))


@pytest.mark.parametrize("freq", SHOWN_BY_DATES, ids=str)
@settings(max_examples=4)
@given(days=st.integers(0, 3000), n=st.integers(130, 160), lost=st.sets(st.integers(1, 120), max_size=3))
def test_a_calendar_is_found_from_its_dates_in_any_order_and_with_gaps(freq, days, n, lost):
    dates = pd.date_range(pd.Timestamp("1990") + pd.Timedelta(days=days), periods=n + 40, freq=freq)
    assert following(pd.DatetimeIndex(list(dates[:n].delete(list(lost))))[::-1], 40) == list(dates[n:])


@pytest.mark.parametrize("freq", SHOWN_BY_DATES + STATED_ONLY, ids=str)
@pytest.mark.parametrize("n", [4, 35])
def test_a_stated_freq_holds_and_is_saved(freq, n, tmp_path):
    dates = pd.date_range("2021-05-24", periods=n + 60, freq=freq)
    g.save(g.Forecaster().fit(noise(dates[:n])), tmp_path / "m.json")
    forecast = g.load(tmp_path / "m.json").predict(60)
    assert list(forecast.index) == list(dates[n:])
    assert forecast.index[-1] + forecast.index.freq == dates[-1] + dates.freq
    assert np.abs(forecast - 50).max() < (40 if n == 4 else 5)  # four values show a false drift


@pytest.mark.parametrize("freq", ["B", "SMS", "bh"])
def test_a_stated_freq_that_runs_backwards(freq):
    dates = pd.date_range("2021-05-24", periods=30, freq=freq)
    assert following(dates[:20][::-1], 10) == list(dates[20:])


@pytest.mark.parametrize(
    "freq, season", [("bh", 8), ("SMS", 24), ("WOM-2TUE", 12), (SHOWN_BY_DATES[-5], 6), (STATED_ONLY[0], 5)], ids=str
)
def test_the_season_counts_open_steps(freq, season):
    assert g.Forecaster().fit(noise(pd.date_range("2020", periods=120, freq=freq))).season_length_ == season


def test_a_shop_with_short_saturdays():
    hours = pd.date_range("2024-05-06", periods=24 * 35, freq="h")
    hours = hours[(hours.hour >= 9) & (hours.hour < np.array([19] * 5 + [13, 0])[hours.day_of_week])]
    truth = pd.Series(10.0 * hours.hour + 50 * (hours.day_of_week == 5), hours)
    forecast = g.Forecaster().fit((truth + noise(hours) - 50)[:-54]).predict(54)
    pd.testing.assert_series_equal(forecast, truth[-54:], atol=4, check_names=False)


def test_weekdays_keep_their_places_across_holidays():
    days = pd.date_range("2022-01-03", "2023-01-31", freq=STATED_ONLY[0])
    truth = pd.Series(np.array([10.0, 40, 20, 90, 60])[days.day_of_week], days)
    forecast = g.Forecaster().fit((truth + noise(days) - 50)[:-30]).predict(30)
    assert (forecast - truth[-30:]).abs().max(skipna=False) < 3


ZONES = [
    "America/Chicago",
    tz.gettz("Europe/Madrid"),
    tz.tzoffset("local", 19800),
    tz.tzutc(),
    dt.timezone(dt.timedelta(hours=-3), "BRT"),
]


@pytest.mark.parametrize("zone, freq", [*product(ZONES[:2], ["D", "h", "bh", "8h"]), *zip(ZONES[2:], ["h", "D", "8h"])])
def test_zones(zone, freq, tmp_path):
    dates = pd.date_range("2022-02-10", periods=1400, freq=freq, tz=zone if freq == "h" else None)
    dates = pd.DatetimeIndex(list(dates if freq == "h" else dates.tz_localize(zone)))
    g.save(g.Forecaster().fit(noise(dates[:150])), tmp_path / "m.json")
    assert "zoneinfo" not in (tmp_path / "m.json").read_text()
    got = g.load(tmp_path / "m.json").predict(1250).index
    assert [date.isoformat() for date in got] == [date.isoformat() for date in dates[150:]]


@pytest.mark.parametrize("dtype", ["timestamp[us][pyarrow]", "date32[pyarrow]", "category", "M8[s]", object])
def test_other_dtypes_of_dates(dtype):
    dates = pd.date_range("2019", periods=40, freq="MS")
    assert following(pd.Index(pd.Series(dates[:36]).astype(dtype)), 4) == list(dates[36:])


@pytest.mark.parametrize(
    "start, freq", [("1500", "Y"), ("2250", "Q-MAR"), ("2020", "W"), ("2020", "2M"), ("2020", "h")]
)
def test_periods(start, freq):
    periods = pd.period_range(start, periods=80, freq=freq)
    assert g.Forecaster().fit(noise(periods[:60])).predict(20).index.equals(periods[60:])


@pytest.mark.parametrize("change", ["2021-03-14", "2021-11-07"])
@pytest.mark.parametrize(
    "method, days_after",
    [(g.Forecaster(), -1), (g.Forecaster(), 2), (g.VectorForecaster(), 12), (g.AnalogueForecaster(width=24), -1)],
    ids=repr,
)
def test_habits_follow_the_local_clock(change, days_after, method):
    end = pd.Timestamp(change) + pd.Timedelta(days=days_after + 4)
    hours = pd.date_range(end - pd.Timedelta(days=35), end, freq="h", tz="America/New_York")
    truth = pd.Series(np.where((hours.hour >= 6) & (hours.hour < 14), 300.0, 100), hours)
    forecast = method.fit((truth + noise(hours) - 50)[:-96]).predict(96)
    assert (forecast - truth[-96:]).abs().max(skipna=False) < 8


def test_outside_variables_and_backtests_across_a_change_of_the_clocks():
    hours = pd.date_range("2023-10-05", "2023-10-30", freq="30min", tz="Europe/London")
    X = pd.DataFrame({"x": noise(hours) - 50})
    y = 100.0 * (hours.hour > 11) + 5 * X.x.rename("y")
    table = g.backtest(g.Forecaster(), y, 42, n_origins=3, step=3, X=X)  # one origin is within the repeated hour
    assert ((table.origin.dt.day == 29) & (table.origin.dt.hour == 1)).any()
    assert (table.y == y[table.ds].to_numpy()).all()
    assert (table.forecast - table.y).abs().quantile(0.95) < 10


def test_the_sun_and_a_meter_keep_absolute_time():
    hours = pd.date_range("2022-03-05", "2022-04-06", freq="h", tz="Europe/Rome")
    sun = pd.Series(100 * np.cos(2 * np.pi * hours.tz_convert("UTC").hour / 24), hours)
    meter = pd.Series(3.0 * np.arange(len(hours)), hours)
    for truth, n in (sun, len(hours) - 48), (meter, 500):
        np.testing.assert_allclose(g.Forecaster().fit(truth[:n]).predict(48), truth[n : n + 48], atol=0.5)


@pytest.mark.parametrize("labels", [np.arange(60)[::-1], np.arange(84)[np.arange(84) % 7 < 5]], ids=["sorted", "cut"])
def test_leftover_row_labels(labels):
    y = pd.Series(2.0 * labels, labels)
    with pytest.raises(ValueError, match="row numbers"):
        g.Forecaster().fit(y)
    with pytest.raises(ValueError, match="row numbers"):
        g.NormativeForecaster("u", "y").fit(pd.DataFrame({"u": noise(labels), "y": y}))
    assert g.Forecaster().fit(y.rename_axis("t")).predict(1).iloc[0] == pytest.approx(2 * labels.max() + 2)


def test_leftover_row_labels_in_a_process():
    states = pd.DataFrame({"x": np.exp(-np.arange(40) / 10)}, np.arange(40)[::-1])
    for model in g.DynamicsFinder(), g.ProcessApproximator():
        with pytest.raises(ValueError, match="row numbers"):
            model.fit(states)


def test_years_and_even_labels_are_time():
    for labels in [2020, 2019, 2017, 2016, 2015, 2014], [5, 8, 11, 14, 17]:
        assert following(pd.Index(labels), 1) == [max(labels) + abs(labels[1] - labels[0])]
    assert following(pd.Index(1990 + np.arange(9) / 4), 1) == [1992.25]


@pytest.mark.parametrize(
    "codes",
    [
        [10 * year + quarter for year in range(1995, 2005) for quarter in (1, 2, 3, 4)],
        [10 * year + quarter for year in range(15, 24) for quarter in (1, 2, 3, 4)],
        [100 * year + week for year in (2021, 2022) for week in range(1, 53)],
        list(range(201901, 201913)),
        list(range(20200301, 20200332)),
        [1000 * year + day for year in (2018, 2019) for day in range(1, 366)],
        [year + quarter / 10 for year in range(2000, 2010) for quarter in (1, 2, 3, 4)],
    ],
    ids=lambda codes: str(codes[-1]),
)
def test_dates_written_as_numbers_are_refused(codes):
    with pytest.raises(ValueError, match="a year and a part"):
        g.forecast_many(pd.DataFrame({"unique_id": "a", "ds": codes, "y": 1.0}), 2)


def test_an_unknown_calendar_is_not_taken_for_days_with_gaps():
    dekads = pd.DatetimeIndex([f"2020-{month}-{day}" for month in range(1, 13) for day in (1, 11, 21)])
    with pytest.raises(ValueError, match="not evenly spaced"):
        g.Forecaster().fit(noise(dekads))


@given(seed=st.integers(0, 1000), share=st.floats(0.05, 0.5), freq=st.sampled_from(["D", "h"]))
def test_random_gaps_close_no_slot(seed, share, freq):
    dates = pd.date_range("2020", periods=800 if freq == "h" else 60, freq=freq)
    kept = np.r_[True, np.random.default_rng(seed).random(len(dates) - 12) > share, True]
    assert following(dates[:-10][kept], 10) == list(dates[-10:])
