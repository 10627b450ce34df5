"""Numbers, dates and flags, as people write them."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from django.utils.html import strip_tags
from numpy.typing import NDArray

from conversations.catalog.importing.options import Options
from conversations.catalog.importing.tables import Table, per_value
from conversations.catalog.limits import LAST_SECOND
from conversations.catalog.text import is_placeholder, tidy
from engine.arrays import Floats
from engine.language import units

_CURRENCY = r"[$€£¥₹₩₽]|[A-Z]{3}|kr\.?|zł"
_NUMBER = re.compile(
    rf"'?(?P<sign>[-+−]?)\s*(?:(?P<before>{_CURRENCY})\s*)?(?P<sign2>-?)(?P<digits>[\d.,'’\s]*\d)[.,]?"
    rf"(?P<exponent>[eE][-+]?\d{{1,2}})?\s*(?P<after>{_CURRENCY})?"
)
QUANTITY = re.compile(r"[\d.,]+ ?([^\W\d_]{1,7}|%)")  # such as 1,5 kg
_STYLES = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d+)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"),
}
_DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-]\d{2}"
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)"
    r"\.?"
)
_DAY = r"(0?[1-9]|[12]\d|3[01])"
DATE = re.compile(
    r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?("
    rf"\d{{4}}[-/.](0?[1-9]|1[0-2])[-/.]{_DAY}"  # 2021/03/14
    rf"|{_DAY}[-/.] ?{_DAY}[-/.] ?\d{{4}}|{_DAY}/{_DAY}/\d\d|\d\d\.[01]\d\.\d\d"  # 14.3.2021, 3/14/21, 14.03.21
    rf"|{_DAY}(st|nd|rd|th|\.)?[ -]{_MONTH},?[ -](\d\d){{1,2}}"  # 14 Mar 2021
    rf"|{_MONTH} {_DAY}(st|nd|rd|th)?,? \d{{4}}"  # March 14, 2021
    r")(?!\d)",
    re.IGNORECASE,
)
_YES = {"true", "yes", "y", "x", "on", "hidden", "in stock", "instock"}
_NO = {"", "false", "no", "n", "off", "sold out", "out of stock", "outofstock"}
# A spreadsheet's dates, saved unformatted, count days from 1900. As Unix times they would all be 1 January 1970.
_DAY_OF_1970, _SPREADSHEET_DAYS = 25_569, (25_569, 73_050)
_EPOCH = pd.Timestamp(0, tz="UTC", unit="s")
_COMPACT_DATES = 19_000_101, 21_001_231  # such as 20240115
_TAG = re.compile(
    r"</?(p|br|div|li|ul|ol|b|i|em|strong|span|a|h\d|table|meta|img|script|style)\b[^<>]*>", re.IGNORECASE
)


def readings(cell: str) -> dict[str, float]:
    """The number that a cell would be with a decimal point, and with a decimal comma."""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell)) if len(cell) < 40 else None
    if not match:
        return {}
    digits, sign = re.sub(r"['’\s]", "", match["digits"]), "-" if {match["sign"], match["sign2"]} & {"-", "−"} else ""
    plain = {"point": digits.replace(",", ""), "comma": digits.replace(".", "").replace(",", ".")}
    return {
        style: float(sign + plain[style] + (match["exponent"] or ""))
        for style, pattern in _STYLES.items()
        if pattern.fullmatch(digits)
    }


def numbers(table: Table, cells: pd.Series, options: Options) -> pd.Series:
    """NaN where a cell is no number. Cells such as 1.234 are read the way the rest of their column is written."""
    found = {cell: readings(cell) for cell in cells.unique().tolist()}
    evidence = {next(iter(ways)) for ways in found.values() if len(ways) == 1}
    style = options.decimal or (evidence.pop() if len(evidence) == 1 else "")
    # Spreadsheets that write decimal commas separate their cells with something else.
    style = style or ("point" if table.separator in (",", "") and not evidence else "")

    def read(cell: str) -> float:
        ways = found[cell]
        if style not in ways and len(set(ways.values())) > 1:
            raise table.refusal(
                cells.index[cells == cell][0],
                f"{cell!r} could be {ways['point']:.12g} or {ways['comma']:.12g}. "
                "Say which sign is the decimal one (--decimal point or --decimal comma).",
            )
        return ways.get(style, next(iter(ways.values()), np.nan))

    return per_value(cells, read, float)


def strict_numbers(table: Table, cells: pd.Series, what: str, options: Options) -> pd.Series:
    """Rejects the rows whose cell is neither a number nor blank."""
    values = numbers(table, cells, options)
    table.reject_each(_filled(cells[values.isna()]), lambda cell: f"the {what} {cell[:40]!r} is not a number")
    return values


def with_decimal_points(cells: pd.Series, options: Options) -> pd.Series:
    """Respells a column of numbers that have decimal commas, so that 1,2 and 1.2 are one value. Others are kept."""
    filled = _filled(cells).unique()
    unit = unit_of(filled)
    found = {cell: readings(re.sub(r" ?[^\d ]+$", "", cell) if unit else cell) for cell in filled}
    has_commas = options.decimal == "comma" or any("point" not in ways for ways in found.values())
    if not has_commas or not all("comma" in ways for ways in found.values()):
        return cells
    return per_value(cells, lambda cell: cell.replace(".", "").replace(",", ".") if cell in found else cell)


def year_in(cell: str) -> str:
    """Librarians write "c. 1985" and "[1985?]"."""
    match = re.fullmatch(r"\[?(?:c\.?|ca\.?|circa|©)? ?(\d{4})\??]?", cell, re.IGNORECASE)
    return match[1] if match else cell


def unit_of(cells: Iterable[str]) -> str:
    """Such as "g", if nine in ten cells are a number followed by it or by another unit of weight."""
    matches = [QUANTITY.fullmatch(cell) for cell in cells if not is_placeholder(cell)]
    counts = Counter(match[1] for match in matches if match)
    unit = min(counts, key=lambda unit: (-counts[unit], unit), default="")
    convertible = sum(count for other, count in counts.items() if factor(other, unit))
    # "1990s" is a decade, not a time.
    return unit if convertible >= 0.9 * len(matches) and unit != "s" else ""


def factor(unit: str, wanted: str) -> float | None:
    """By which a number in one unit becomes one in the other. None if it can't."""
    unit, wanted = unit.lower(), wanted.lower()
    return None if unit != wanted and units.measured_by(unit) == "money" else units.converted(1, unit, wanted)


def numbers_in(unit: str, table: Table, cells: pd.Series, options: Options) -> tuple[pd.Series, pd.Series]:
    """The cells without their units, and their numbers in this unit. A number with no unit is taken to be in it."""

    def parts(cell: str) -> tuple[str, float]:
        match = QUANTITY.fullmatch(cell)
        ratio = factor(match[1], unit) if match else None
        return (cell.removesuffix(match[1]).strip(), ratio) if match and ratio else (cell.removesuffix(unit).strip(), 1)

    bare, ratios = per_value(cells, lambda cell: parts(cell)[0]), per_value(cells, lambda cell: parts(cell)[1])
    found = numbers(table, bare, options)
    return bare, found.mask(ratios != 1, (found * ratios).map(lambda number: float(f"{number:.6g}")))


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether nine in ten are, with or without a unit."""
    filled = [cell for cell in cells if not is_placeholder(cell)]
    return bool(unit_of(filled)) or sum(bool(readings(cell)) for cell in filled) >= 0.9 * len(filled)


def currency_of(cells: pd.Series) -> str:
    matches = (_NUMBER.fullmatch(cell) for cell in cells.head(1000) if len(cell) < 40)
    signs = Counter(sign for match in matches if match and (sign := match["before"] or match["after"]))
    return max(signs, key=lambda sign: signs[sign], default="")


def flag(cell: str) -> bool | None:
    """None for a cell that is neither yes nor no."""
    if (number := readings(cell).get("point")) in (0, 1):
        return bool(number)
    return True if cell.casefold() in _YES else False if cell.casefold() in _NO else None


def timestamps(table: Table, column: str | None, options: Options) -> pd.Series:
    """Unix seconds, from seconds, milliseconds or written dates. Those with no zone are taken as UTC."""
    if column is None:
        return pd.Series(np.nan, table.lines)
    seconds = _numbers_in_parts(table, column)
    seconds[np.abs(seconds) >= 1e11] /= 1000
    if _all_between(seconds, *_COMPACT_DATES):
        seconds[:] = np.nan
    if _all_between(seconds, *_SPREADSHEET_DAYS):
        seconds = (seconds - _DAY_OF_1970) * 86_400

    def filled(where: NDArray[np.bool_]) -> Iterator[pd.Series]:
        for part in table.parts(column) if where.any() else ():
            if len(written := _filled(part[where[table.places(part.index)]])):
                yield written

    def read_dates(**how: Any) -> None:
        for written in filled(np.isnan(seconds)):
            moments = pd.to_datetime(written, errors="coerce", utc=True, **how)
            seconds[table.places(written.index)] = (moments - _EPOCH).dt.total_seconds()

    read_dates(format="ISO8601")
    read_dates(format="mixed", dayfirst=_day_first(table, filled(np.isnan(seconds)), options))
    for wrong in filled(~(np.abs(seconds) <= LAST_SECOND)):
        table.reject_each(wrong, lambda cell: f"the timestamp {cell[:40]!r} is not a date or Unix time")
    return pd.Series(seconds.round(), table.lines, copy=False)


def could_be_a_date(cell: str) -> bool:
    """One that a spreadsheet saved unformatted, or cut down to "17-Nov"."""
    is_day = any(_SPREADSHEET_DAYS[0] <= number <= _SPREADSHEET_DAYS[1] for number in readings(cell).values())
    return is_day or bool(re.fullmatch(rf"\d\d?-{_MONTH}|{_MONTH}-\d\d", cell, re.IGNORECASE))


def plain_text(cell: str) -> str:
    """HTML reduced to text. Other text keeps its angle brackets."""
    if _TAG.search(cell):
        cell = re.sub(r"<(script|style)\b.*?(</\1>|$)", "", cell, flags=re.DOTALL | re.IGNORECASE)
        return tidy(html.unescape(strip_tags(re.sub(r"<(?=/?(p|br|div|li|h\d|td|tr)\b)", " <", cell))))
    return unescaped(cell)


def unescaped(cell: str) -> str:
    """Whole entities only: "R&D" and "Salt&copy" stay."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), cell) if "&" in cell else cell


def _filled(cells: pd.Series) -> pd.Series:
    return cells[~per_value(cells, is_placeholder, bool)]


def _numbers_in_parts(table: Table, column: str) -> Floats:
    """NaN where a cell is no number."""
    if (whole := table.whole_numbers(column)) is not None:
        return whole.astype(float)
    return np.concatenate([pd.to_numeric(part, errors="coerce").to_numpy(float) for part in table.parts(column)])


def _all_between(numbers: Floats, low: float, high: float) -> bool:
    """Of those that are not NaN."""
    return not ((numbers < low) | (numbers > high)).any()


def _day_first(table: Table, parts: Iterable[pd.Series], options: Options) -> bool:
    if options.dates:
        return options.dates == "day-first"
    day_first, month_first, doubtful = False, False, None
    for cells in parts:
        numbers = cells.str.extract(_DAY_AND_MONTH).dropna().astype(int)
        first, second = numbers[0], numbers[1]
        day_first, month_first = day_first or any(first > 12), month_first or any(second > 12)
        if doubtful is None and len(lines := numbers.index[first != second]):
            doubtful = lines[0], cells[lines[0]]
    if day_first != month_first or doubtful is None:
        return day_first
    line, cell = doubtful
    raise table.refusal(
        line, f"in {cell!r} the day or the month could come first. Say which (--dates day-first or month-first)."
    )
