"""What an import decides about facets that are new, once it has seen their values. The owner can change all of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import chain

import numpy as np

from conversations.catalog import kinds, likeness
from conversations.catalog.grouping import SUFFIX, Grouping, grouped_name
from conversations.catalog.importing.batch import Batch, listed
from conversations.catalog.importing.mapping import ENOUGH_ROWS
from conversations.catalog.models import FacetKind, LimitDirection, Placement
from conversations.catalog.nouns import default_noun, unnumbered
from conversations.catalog.revising import Revision, numbers_by_facet
from conversations.catalog.text import spelling_key
from conversations.catalog.vocabulary import TAG_FACETS
from conversations.catalog.wording import offers_a_choice

FACTS_ON_A_CARD = 5
WELL_FILLED = 0.8
WORDS_IN_A_FACT = 3
MISSPELT_SHARE = 0.05  # of a facet's uses; with fewer, merging is only offered
# A season or a batch such as "ss15", or a tag for the shop's software such as "_badge" or "related::bags".
_INTERNAL_TAG = re.compile(r"[a-z]{1,4}[-/ ]?\d{2,4}|.*(_|::|=).*|[^\w\s].*|\d{5,}", re.IGNORECASE)

Values = Mapping[str, Counter[str]]  # how many items have each, by facet


def draft(batch: Batch, revision: Revision) -> None:
    """An export brings its own decisions, and a facet that the catalogue has keeps those that were made about it."""
    if not (batch.has_named_columns or "shop_format" in batch.catalog_fields):
        return
    vocabulary = revision.vocabulary
    values: dict[str, Counter[str]] = defaultdict(Counter)
    changed = revision.changes().values()
    for (facet, value), count in Counter(chain.from_iterable(content.attributes for content in changed)).items():
        values[facet][value] = count
    numbers = numbers_by_facet(content.numbers for content in changed)
    _pass_over_internal_tags(batch, revision, values)
    known = vocabulary.facets.keys() | vocabulary.renamed.keys()
    words = {facet: counts for facet, counts in values.items() if facet not in known and facet not in numbers}
    if batch.has_named_columns and not revision.before and len(revision.after) >= ENOUGH_ROWS:
        _ask_one_budget(batch, revision, numbers)
        _choose_facts_for_cards(revision, words, numbers)
        _ask_the_kind_first(revision, words)
    _group(batch, revision, {facet: counts for facet, counts in words.items() if _is_asked(revision, facet)})


def _pass_over_internal_tags(batch: Batch, revision: Revision, values: Values) -> None:
    """A tag that repeats a size, say, would also be asked twice."""
    vocabulary = revision.vocabulary
    tags = [facet for facet in values if facet.removesuffix(SUFFIX) in TAG_FACETS]
    choices = {spelling_key(value) for facet in values if offers_a_choice(facet) for value in values[facet]}
    vocabulary.unasked |= {
        (facet, tag)
        for facet in tags
        for tag in values[facet]
        if (facet, tag) not in vocabulary.ids and (_INTERNAL_TAG.fullmatch(tag) or spelling_key(tag) in choices)
    }
    if names := sorted({tag for _, tag in vocabulary.unasked}):
        batch.notes.append(f"Tags that look internal, or repeat a size, will not be asked: {listed(names)}.")


def _ask_one_budget(batch: Batch, revision: Revision, numbers: Collection[str]) -> None:
    """With a list price and a sale price beside the price, visitors would be asked for their budget three times."""
    settings = revision.vocabulary.settings
    asked = [facet for facet in settings if facet in numbers and _is_asked(revision, facet)]
    prices = [facet for facet in asked if facet != "price" and "price" in _noun(revision, facet).split()]
    if others := prices if "price" in numbers else prices[1:]:
        for facet in others:
            settings[facet]["asked"] = False
        batch.notes.append(f"Only one price is asked about, so these are not: {listed(others)}.")


def _choose_facts_for_cards(revision: Revision, words: Values, numbers: Mapping[str, list[float]]) -> None:
    """What it is and who made it, its measurements, short facts in their columns' order, and what people limit."""
    settings, items = revision.vocabulary.settings, len(revision.after)
    asked = [facet for facet in settings if _is_asked(revision, facet)]
    measured = [
        facet
        for facet in asked
        if len(numbers.get(facet, ())) >= WELL_FILLED * items and kinds.default_unit(facet, np.array(numbers[facet]))
    ]
    short = [
        facet
        for facet in asked
        if facet in words
        and kinds.default_kind(facet) == FacetKind.FACT
        and WELL_FILLED * items <= words[facet].total() <= items
        and sum(len(value.split()) * count for value, count in words[facet].items()) <= WORDS_IN_A_FACT * items
    ]
    # A sheet gives several columns only to something that matters.
    short.sort(key=lambda facet: unnumbered(facet) == facet)
    telling = [facet for facet in asked if facet in words and kinds.is_telling(_noun(revision, facet))]
    limited = [facet for facet in asked if facet in numbers and kinds.default_limit(facet) != LimitDirection.EITHER]
    ranked = [facet for facet in dict.fromkeys([*telling, *measured, *short, *limited]) if facet != "price"]
    for facet in ranked[:FACTS_ON_A_CARD]:
        settings[facet]["shown"] = True


def _ask_the_kind_first(revision: Revision, words: Values) -> None:
    """A shop assistant begins with what sort of thing it should be, though its brand might tell more."""
    for facet, counts in words.items():
        is_a_kind = _is_asked(revision, facet) and _noun(revision, facet) in ("type", "category", "categories")
        if is_a_kind and counts.total() >= WELL_FILLED * len(revision.after):
            revision.vocabulary.settings[facet]["placement"] = Placement.FIRST.value
            return


def _group(batch: Batch, revision: Revision, words: Values) -> None:
    families = defaultdict(list)
    for facet in sorted(words):
        families[unnumbered(facet)].append(facet)
    for stem, sources in families.items():
        counts = sum((words[facet] for facet in sources), Counter[str]())
        grouping = _proposal(sources, counts)
        name = grouped_name(stem if len(sources) > 1 else sources[0])
        if name in revision.vocabulary.facets or (grouping == Grouping(sources[:1])):
            continue
        revision.group(name, grouping)
        if grouping.terms and not likeness.are_specifications(counts):
            # Whoever has asked for Ethiopia has said where it should be from, though its regions are values too.
            revision.vocabulary.settings[name]["variants"] = True
        examples = [*grouping.terms, *dict.fromkeys(grouping.merges.values())][:3]
        how = f"by groups, such as {listed(examples)}" if examples else "as one"
        batch.notes.append(f"The values of {listed(sources)} are asked {how}. You can change that under Questions.")


def _proposal(sources: Collection[str], counts: Counter[str]) -> Grouping:
    grouping = Grouping(list(sources))
    if kinds.default_kind(grouping.sources[0]) == FacetKind.OPINION or len(counts) < likeness.LONG_TAIL:
        return grouping
    if terms := likeness.shared_terms(counts):
        return grouping.with_terms(terms)
    spellings = likeness.spellings(counts)
    if sum(counts[value] for values in spellings for value in values[1:]) >= MISSPELT_SHARE * counts.total():
        for values in spellings:
            grouping = grouping.merged(values, values[0])
    return grouping


def _is_asked(revision: Revision, facet: str) -> bool:
    return bool(revision.vocabulary.settings.get(facet, {}).get("asked", True))


def _noun(revision: Revision, facet: str) -> str:
    return revision.vocabulary.settings[facet].get("label") or default_noun(facet)
