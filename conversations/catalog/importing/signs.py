"""Signs in a column's cells that it is the shop's own bookkeeping, whatever it is called and in whatever language."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from conversations.catalog import kinds
from conversations.catalog.text import spelling_key, words_of
from engine.arrays import Floats

MANY_ROWS = 100  # with fewer, real measurements can show these signs by chance
_CODE = re.compile(r"0\d{3,}X?|\d{9,}X?|(?=.*\d{3})(?=.*[A-Za-z])[A-Z\d][A-Z\d_./-]{4,}")
_TRADE_WORDS = {"wholesale", "margin", "markup", "profit", "cogs"}
_OUR_SIDE = {"supplier", "buying", "internal", "trade", "landed"}


def are_codes(values: Sequence[str]) -> bool:
    """Such as 0144272509 and AB-1042, which hardly repeat."""
    coded = sum(bool(_CODE.fullmatch(value)) for value in values)
    has_one_length = Counter(map(len, values)).most_common(1)[0][1] >= 0.8 * len(values)
    return has_one_length and min(coded, len(set(values))) >= 0.9 * len(values)


def are_positions(numbers: Floats) -> bool:
    """Row numbers and ranks run from 1 to about the number of rows, and each is used once."""
    is_dense = numbers.min() in (0, 1) and numbers.max() <= 1.1 * len(numbers) and not (numbers % 1).any()
    return bool(len(numbers) >= MANY_ROWS and is_dense and len(np.unique(numbers)) >= 0.98 * len(numbers))


def are_tallies(numbers: Floats) -> bool:
    """Votes and sales are whole, and a few items have nearly all of them. Unlike prices, they end in any digit."""
    if len(numbers) < MANY_ROWS or (numbers % 1).any() or numbers.min() < 0:
        return False
    median, top = np.quantile(numbers, [0.5, 0.99])
    large = numbers[numbers >= 100]
    return bool(top >= max(50 * median, 1000) and np.isin(large % 10, (0, 5, 9)).mean() < 0.5)


def are_mostly_unique(values: Sequence[str]) -> bool:
    """As subtitles are, of which only "A Novel" and a few others recur."""
    counts = Counter(map(spelling_key, values))
    return len(values) >= MANY_ROWS and sum(count == 1 for count in counts.values()) > 0.7 * len(values)


def could_be_titles(values: Sequence[str]) -> bool:
    """A model's name could, and its maker's, which many items share, could not."""
    return len({value for value in values if re.search(r"[^\W\d_]", value)}) > 0.7 * len(values)


def names_a_cost(name: str) -> bool:
    words = set(words_of(name))
    return bool(words & _TRADE_WORDS or (words & _OUR_SIDE and kinds.is_money(name)))


def shadow_prices(numbers: Floats, prices: Floats) -> bool:
    """What a shop pays stays below what it asks, and rises in step with it."""
    known = (numbers > 0) & (prices > 0)
    if known.sum() < MANY_ROWS / 5 or np.ptp(prices[known]) == 0:
        return False
    shares = numbers[known] / prices[known]
    is_below = np.mean((shares > 0.1) & (shares < 1)) >= 0.95
    return bool(is_below and np.log(shares).std() < 0.4 * np.log(prices[known]).std())
