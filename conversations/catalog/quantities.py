"""Numbers and bounds in words. Every range, limit and exact value that a person reads is worded here."""

import math

from engine.numbers import Bounds

# Any other unit is written after the number, as it is.
CURRENCY = "currency"
YEAR = "year"
COUNTED = ("episodes", "pages", "players", "seasons", "minutes", "bedrooms", "speeds")


def number_in_words(number: float, unit: str = "", currency: str = "") -> str:
    """Such as "€799.50", "1.3 kg", "1 player" and "1994"."""
    digits = f"{number + 0.0:,.15g}"
    if unit == YEAR:
        return digits.replace(",", "")
    if unit == CURRENCY:
        has_cents = currency and round(number, 2) == number != round(number)
        return currency + (f"{number:,.2f}" if has_cents else digits)
    if unit in COUNTED and number == 1:
        unit = unit.removesuffix("s")
    return digits + unit if unit in ("", "%") else f"{digits} {unit}"


def bounds_in_words(bounds: Bounds, unit: str = "", currency: str = "") -> str:
    """Such as "up to €800", "at least 8 GB", "2 to 4 players" and "1990s". Each number named is included."""
    at_least, at_most = bounds
    low, high = (number_in_words(end, unit, currency) if math.isfinite(end) else "" for end in bounds)
    if at_least == at_most or not (low or high):
        return low or "any"
    if not low and unit in COUNTED and at_most == 1:
        return high
    if not low:
        return f"{high} or earlier" if unit == YEAR else f"up to {high}"
    if unit == YEAR and not high:
        return f"{low} or later"
    if unit == YEAR and at_least % 10 == 0 and at_most == at_least + 9:
        return f"{low}s"
    if unit in (YEAR, CURRENCY, ""):
        return f"{low} to {high}" if high else f"{low} or more"
    if high:
        return f"{number_in_words(at_least)} to {high}"
    return f"{number_in_words(at_least)} or more {unit}" if unit in COUNTED else f"at least {low}"
