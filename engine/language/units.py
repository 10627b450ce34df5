"""The units that people type, and conversions between them."""

from functools import cache
from typing import Any

from engine.language.vocabulary import table

# Spellings, and then what the unit measures and its name in Pint.
UNITS = table("""
    $ € £ ¥ ₹ currency usd eur gbp inr jpy dollar dollars euro euros buck bucks quid rupees rs yen: money, money
    kg kgs kilo kilos kilogram kilograms: mass, kg
    g gr gram grams: mass, g
    lb lbs pound pounds: mass, lb
    oz ounce ounces: mass, oz
    mb megabytes: data, MB
    gb gbs gig gigs gigabyte gigabytes: data, GB
    tb terabyte terabytes: data, TB
    sec secs second seconds: time, s
    min mins minute minutes: time, min
    h hr hrs hour hours: time, hour
    day days: time, day
    week weeks: time, week
    month months: time, month
    mm: length, mm
    cm: length, cm
    m meter meters metre metres: length, m
    km: length, km
    " in inch inches: length, inch
    ft foot feet: length, ft
    mile miles: length, mile
    ml: volume, ml
    cl: volume, cl
    l liter liters litre litres: volume, l
    hz: frequency, Hz
    mhz: frequency, MHz
    ghz: frequency, GHz
    w watt watts: power, W
    kw: power, kW
    hp: power, hp
    % percent: share, percent
""")


def measured_by(unit: str) -> str:
    """Such as "mass". A unit that is unknown measures a thing of its own."""
    return UNITS[unit][0] if unit in UNITS else unit


def is_convertible(unit: str, wanted: str) -> bool:
    return measured_by(unit) == measured_by(wanted)


def converted(number: float, unit: str, wanted: str) -> float | None:
    """None if the two units measure different things. All currencies count as one."""
    if not is_convertible(unit, wanted):
        return None
    if UNITS.get(unit) == UNITS.get(wanted):
        return number
    return float(f"{number * _factor(UNITS[unit][1], UNITS[wanted][1]):.4g}")


@cache
def _factor(unit: str, wanted: str) -> float:
    return float(_registry().Quantity(1, unit).to(wanted).magnitude)


@cache
def _registry() -> Any:
    import pint  # it takes a quarter of a second to start, and most sites never convert anything

    return pint.UnitRegistry()
