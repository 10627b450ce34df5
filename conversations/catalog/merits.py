"""Which columns speak for an item before anyone has rated it, and what such a facet starts as."""

from collections.abc import Sequence
from typing import Any

from conversations.catalog.kinds import is_money
from conversations.catalog.models import Merit
from conversations.catalog.text import words_of

_BOOSTS = {"boost", "featured", "promoted", "sponsored"}
_COUNTS = {"popularity", "votes", "views", "ratings", "reviews", "sales", "sold", "likes", "downloads", "purchases"}
_CROWDS = {"members", "owners", "owned", "users", "fans", "followers", "listeners", "orders"}
_RANKS = {"rank", "ranking"}
_GRADES = {"rating", "ratings", "score", "stars", "quality"}
_VERDICTS = {"rating", "vote", "votes", "review", "reviews"}  # which can be both counted and averaged
_AVERAGES = {"average", "avg", "mean"}
# With any other word, as in "energy rating", a grade is of one property, which people may well be asked about.
_WHOSE = {"user", "users", "customer", "critic", "critics", "audience", "overall", "star", "imdb", "tmdb"}
FEWEST_IN_A_CROWD = 50  # a car's owners and a band's members are no measure of fame
HIGHEST_GRADE = 100


def default_merit(facet: str, numbers: Sequence[float]) -> Merit | None:
    words, highest = set(words_of(facet)), max(numbers, default=0)
    if is_boost(facet):
        return Merit.BOOST
    if is_money(facet) or "tax" in words:
        return None
    is_overall = words <= _GRADES | _VERDICTS | _AVERAGES | _WHOSE
    is_grade = words & (_GRADES - {"ratings"}) or (words & _AVERAGES and words & (_VERDICTS | _GRADES))
    has_fractions = any(number % 1 for number in numbers)
    if is_overall and highest <= HIGHEST_GRADE and (is_grade or (words & _COUNTS and has_fractions)):
        return Merit.QUALITY
    is_count = words & _COUNTS or (words & _VERDICTS and words & {"count", "total", "num", "number"})
    is_crowd = words & _CROWDS and highest >= FEWEST_IN_A_CROWD and not words & {"max", "maximum"}
    is_rank = words & _RANKS and len(set(numbers)) > len(numbers) / 2
    return Merit.POPULARITY if is_count or is_crowd or is_rank else None


def is_boost(facet: str) -> bool:
    words = set(words_of(facet)) - {"is"}
    return bool(words) and words <= _BOOSTS


def settings_for(merit: str) -> dict[str, Any]:
    """Nobody can say how many votes their film should have. Sales and promotions are not for visitors' eyes."""
    return {"merit": merit, "asked": False, "shown": merit == Merit.QUALITY}
