"""Finds which of a facet's values belong together. Each function takes the values with their numbers of items."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from rapidfuzz import fuzz, process

from conversations.catalog.grouping import LONGEST_TERM, Phrase, phrase_of, runs_in, words_in

LONG_TAIL = 30  # values; a few screens can show fewer
FEWEST_IN_A_GROUP = 3  # values
WIDEST = 0.8  # the share of items past which a term tells too little
ECHO = 0.9  # two terms that share so many of their items say the same
NESTED_SHARE = 0.25
WORDS_IN_A_SPECIFICATION = 2.5  # on average
MOST_COMPARED = 2000  # the commonest values
NEARLY_THE_SAME = 90  # of 100
_MEASUREMENT = re.compile(r"[\d.,]+[^\W\d_]{0,4}")
_PLURAL = re.compile(r"(?<=[^\W\d_]{2})(?:(?<=[sx])es|(?<=[cs]h)es|(?<![su])s)$")


def shared_terms(counts: Mapping[str, int]) -> list[str]:
    """Terms by which a long tail is better asked, or none. Names of people and firms share words that mean nothing."""
    if len(counts) < LONG_TAIL:
        return []
    return _families_of_specifications(counts) if are_specifications(counts) else _broader_values(counts)


def are_specifications(counts: Mapping[str, int]) -> bool:
    total = sum(counts.values())
    with_digits = sum(count for value, count in counts.items() if re.search(r"\d", value))
    words = sum(count * len(words_in(value)) for value, count in counts.items())
    return with_digits > total / 2 and words >= WORDS_IN_A_SPECIFICATION * total


def spellings(counts: Mapping[str, int]) -> list[list[str]]:
    """Values that differ only in punctuation, accents or being plural. The commonest of each set comes first."""
    alike = defaultdict(list)
    for value in _commonest_first(counts):
        alike["".join(_singular(value)) or value].append(value)
    return [values for values in alike.values() if len(values) > 1]


def near_spellings(counts: Mapping[str, int]) -> list[list[str]]:
    """Pairs that only a person can judge: "Expresso" beside "Espresso", or "cashew nuts" beside "cashews"."""
    values = {_singular(value): value for value in reversed(_commonest_first(counts)[:MOST_COMPARED])}
    texts = {words: "".join(words) for words in values if not re.search(r"\d", "".join(words))}
    pairs = {frozenset((words, words[:1])) for words in texts if len(words) == 2 and words[:1] in texts}
    for words, text in texts.items():
        found = process.extract(text, texts, scorer=fuzz.ratio, score_cutoff=NEARLY_THE_SAME - 5 * (len(text) < 10))
        pairs |= {frozenset((words, other)) for _, score, other in found if score < 100 and len(text) > 5}
    named = (_commonest_first({values[words]: counts[values[words]] for words in pair}) for pair in pairs)
    return sorted(named, key=lambda pair: (-counts[pair[1]], pair))


def _broader_values(counts: Mapping[str, int]) -> list[str]:
    """Values that many others contain, as "Southern Ethiopia" contains "Ethiopia"."""
    values = {phrase_of(value): value for value in reversed(_commonest_first(counts))}
    within = {phrase: {run for run in runs_in(phrase) if run in values and run != phrase} for phrase in values}
    uses = Counter(run for runs in within.values() for run in runs)
    broad = {run for run, count in uses.items() if count >= FEWEST_IN_A_GROUP - 1 and _is_a_name(run)}
    terms = {run for run in broad if within[run].isdisjoint(broad)}
    nested = sum(count for value, count in counts.items() if within[phrase_of(value)] & terms)
    if nested < NESTED_SHARE * sum(counts.values()):
        return []
    return _commonest_first({values[term]: uses[term] for term in terms})


def _families_of_specifications(counts: Mapping[str, int]) -> list[str]:
    """A greedy cover: each term is the one that takes most of the values that are left, and stands earliest in them.

    A word is widened by the neighbours that it always has, so "i7" becomes "Intel Core i7".
    """
    total, holders = sum(counts.values()), defaultdict(list)
    for value in _commonest_first(counts):
        for word in set(phrase_of(value)):
            holders[word].append(value)
    candidates = {}
    for word, values in holders.items():
        if len(values) >= FEWEST_IN_A_GROUP and sum(map(counts.__getitem__, values)) / total <= WIDEST:
            place, term = _widened(word, values)
            if _is_a_name(phrase_of(term)):
                candidates[term] = (place, set(values))
    terms: dict[str, set[str]] = {}
    left = set(counts)

    def rank(term: str) -> tuple[float, int, str]:
        place, values = candidates[term]
        is_in_figures = not re.search(r"[^\W\d_]{2}", term)  # "Full HD" says more than "1920x1080"
        return -len(values & left) / (1 + is_in_figures), place, term

    def items(values: set[str]) -> int:
        return sum(map(counts.__getitem__, values))

    while candidates:
        term = min(candidates, key=rank)
        members = candidates.pop(term)[1]
        is_echo = any(items(members & other) >= ECHO * items(members | other) for other in terms.values())
        if members & left and not is_echo:
            terms[term] = members
            left -= members
    return list(terms)


def _widened(word: str, values: list[str]) -> tuple[int, str]:
    """The longest run of words around this one that all the values have, and its place in the first."""
    phrase = phrase_of(values[0])
    shared = set.intersection(*(set(runs_in(phrase_of(value))) for value in values))
    run = max((run for run in runs_in(phrase) if run in shared and word in run), key=len)
    place = next(place for place in range(len(phrase)) if phrase[place : place + len(run)] == run)
    written = words_in(values[0])
    return place, " ".join(written[place : place + len(run)] if len(written) == len(phrase) else run)


def _is_a_name(phrase: Phrase) -> bool:
    """As opposed to a measurement such as "2.5GHz", or a few letters that need the words around them."""
    return len("".join(phrase)) > 2 and len(phrase) <= LONGEST_TERM and not all(map(_MEASUREMENT.fullmatch, phrase))


def _singular(value: str) -> Phrase:
    words = (part for word in phrase_of(value) for part in re.split(r"(?<!\d)[-.']|[-.'](?!\d)", word))
    phrase = tuple(_PLURAL.sub("", re.sub("(?<=..)ies$", "y", word)) for word in words if word)
    # In "5/5S" and "-30°" the signs are part of the value.
    return (*phrase, *re.findall(r"[-+/](?=\d)|[\"%]", value))


def _commonest_first(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda value: (-counts[value], value))
