"""Numbers and bounds in words. Every range, limit and exact value that a person reads is worded here."""

import math
from functools import cache

from django.utils.formats import get_format
from django.utils.translation import gettext, gettext_noop

from conversations.common.languages import spoken
from engine.numbers import Bounds

# Any other unit is written after the number, as it is.
CURRENCY = "currency"
YEAR = "year"
COUNTED = {
    gettext_noop("episodes"): gettext_noop("episode"),
    gettext_noop("pages"): gettext_noop("page"),
    gettext_noop("players"): gettext_noop("player"),
    gettext_noop("seasons"): gettext_noop("season"),
    gettext_noop("minutes"): gettext_noop("minute"),
    gettext_noop("bedrooms"): gettext_noop("bedroom"),
    gettext_noop("speeds"): gettext_noop("speed"),
}


def number_in_words(number: float, unit: str = "", currency: str = "") -> str:
    """Such as "€799.50", "1.3 kg", "1 player" and "1994"."""
    digits = f"{number + 0.0:,.15g}"
    if unit == YEAR:
        return digits.replace(",", "")
    if unit == CURRENCY:
        has_cents = currency and round(number, 2) == number != round(number)
        return as_money(f"{number:,.2f}" if has_cents else digits, currency)
    digits = _local(digits)
    return digits + unit if unit in ("", "%") else f"{digits} {unit_in_words(unit, number)}"


def unit_in_words(unit: str, number: float = 2) -> str:
    return gettext(COUNTED[unit] if number == 1 else unit) if unit in COUNTED else unit


def as_money(digits: str, currency: str) -> str:
    """From digits as English writes them: "1,299.00" becomes "€1,299.00" or "1.299,00 €"."""
    if not currency:
        return _local(digits)
    return gettext("%(currency)s%(amount)s") % {"currency": currency, "amount": _local(digits)}


def bounds_in_words(bounds: Bounds, unit: str = "", currency: str = "") -> str:
    """Such as "up to €800", "at least 8 GB", "2 to 4 players" and "1990s". Each number named is included."""
    at_least, at_most = bounds
    low, high = (number_in_words(end, unit, currency) if math.isfinite(end) else "" for end in bounds)
    if at_least == at_most or not (low or high):
        return low or gettext("any")
    if not low and unit in COUNTED and at_most == 1:
        return high
    if not low:
        words = gettext("%(high)s or earlier") if unit == YEAR else gettext("up to %(high)s")
    elif unit == YEAR and not high:
        words = gettext("%(low)s or later")
    elif unit == YEAR and at_least % 10 == 0 and at_most == at_least + 9:
        words = gettext("%(low)ss")
    elif unit in (YEAR, CURRENCY, ""):
        words = gettext("%(low)s to %(high)s") if high else gettext("%(low)s or more")
    elif high:
        words = gettext("%(number)s to %(high)s")
    else:
        words = gettext("%(number)s or more %(unit)s") if unit in COUNTED else gettext("at least %(low)s")
    return words % {"low": low, "high": high, "number": number_in_words(at_least), "unit": unit_in_words(unit)}


def _local(digits: str) -> str:
    return digits.translate(_separators(spoken()))


@cache
def _separators(language: str) -> dict[int, str]:
    signs = {",": "THOUSAND_SEPARATOR", ".": "DECIMAL_SEPARATOR"}
    return {ord(sign): get_format(name, language) for sign, name in signs.items()}
