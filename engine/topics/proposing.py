"""Finds words and phrases in descriptions that would make good questions, such as "floral" or "World War II"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, Mask, binary_entropy, row_numbers, sparse, standardised, top
from engine.graph import Graph
from engine.language.vocabulary import FILLER, listed
from engine.text.words import folded, stems_in, stems_of

FEWEST_ITEMS, PROSE_LENGTH = 100, 20  # the length is in different words
DESCRIBING_VALUES = 1.5  # of one facet, for the average item
SAMPLED = 2000  # items
OPENING = 800  # characters of each description; praise and small print come last
LONGEST = 3  # words
FEWEST_MENTIONS, LEAST_SHARE, GREATEST_SHARE = 5, 0.005, 0.5
CANDIDATES = 500
PART_OF_A_PHRASE = 0.6  # of a word's mentions, from which the longer phrase stands for it
NAME_SHARE = 0.8  # of its mentions with a capital, from which a phrase is written as a name
TOO_ALIKE = 0.7  # the correlation of two topics over the items
SAME_MEANING = 0.5  # the cosine of two names
FACET_OVERLAP = 0.5  # the correlation of a phrase's mentions with an attribute
KINDRED = 0.3  # the cosine of two names from which one stands partly for the other
LEAST_KIN = 0.01
WORDY = 0.5  # the worth of a phrase such as "cocoa nib", beside a single word or a name
LEAST_TELLING = 0.3  # standard deviations
SHARED_VOCABULARY = 0.05  # of the descriptions, which a topic must have to be adopted unseen
FEWEST_ADOPTED, MOST_ADOPTED = 4, 8
# Words by which things are sold and described, which are never what they are about.
SHOP_TALK = listed("""
    author authors writer writers writing written reader readers edition editions volume volumes page pages
    published publication publisher bestselling bestseller selling award winning acclaimed review reviews reprint
    introduction chapter chapters text copies print printing work works collection series tale tales times
    new first second third two three four five includes including included features featuring available shipping
    evaluated aroma cup finish structure mouthfeel toned body hint hints long short small
    deeply gently richly sweetly crisply delicately himself herself themselves translation translated
""")
# Only as part of a phrase do these say something.
VAGUE = listed("""
    world life lives year years old young man men woman people day days time way home house high set century
    later soon back fresh dried black white red cut gentle become offers change age self
""")
_CLAUSE_END = re.compile(r"[^\w\s'’]|\b(?:no|non|not|without)\b.\w+|['’]s\b|\d+", re.IGNORECASE)


class Proposal(NamedTuple):
    words: str
    share: float  # of the items whose description mentions them


class _Phrase(NamedTuple):
    stems: tuple[str, ...]
    words: str
    texts: list[int]  # places in the sample


def lies_in_prose(graph: Graph) -> bool:
    """Whether most items have a description in English, while no facet describes them as genres or tags would."""
    if graph.offer_count < FEWEST_ITEMS or np.median(graph.texts.lengths[graph.on_offer]) < PROSE_LENGTH:
        return False
    if graph.texts.mentioning(["the", "and", "of", "with"])[graph.on_offer].mean() < 0.5:
        return False  # in another language, words that say nothing would be proposed
    if (graph.askable & graph.opinions).any():
        return False
    values = np.bincount(graph.facets, graph.support * (graph.askable & ~graph.variants), minlength=1)
    return bool(values.max() < DESCRIBING_VALUES * graph.offer_count)


def safe_to_adopt(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Those that can be asked before an owner has seen them.

    Tasting notes share a vocabulary: a quarter of them say "floral". Plot summaries don't, so even their best words,
    such as "sister", are rare and incidental. Such a catalogue gets none, and waits for its owner to name topics.
    """
    common = [proposal for proposal in proposals if proposal.share >= SHARED_VOCABULARY]
    return common if len(common) >= FEWEST_ADOPTED else []


def sample_of(graph: Graph) -> Indices:
    """The items whose descriptions `propose` needs."""
    items = np.flatnonzero(graph.on_offer)
    return items[:: max(-(-len(items) // SAMPLED), 1)]


def propose(graph: Graph, descriptions: Sequence[str], known: Iterable[str], count: int) -> list[Proposal]:
    """The best first. `descriptions` are those of `sample_of(graph)`, and `known` are the catalogue's own values.

    A phrase is a good topic if it splits the items evenly, and tells something: the items that mention it are about
    it. Of two that would split the items alike, only the better is proposed.
    """
    items, taken = sample_of(graph), {tuple(stems_in(value)) for value in known}
    phrases = [phrase for phrase in _phrases_in(descriptions) if phrase.stems not in taken]
    # One word with a capital is most often a character's name.
    phrases = [phrase for phrase in phrases if len(phrase.stems) > 1 or not phrase.words[0].isupper()]
    phrases = sorted(phrases, key=lambda phrase: -len(phrase.texts) * len(phrase.stems))[:CANDIDATES]
    if not phrases:
        return []
    rows = np.repeat(np.arange(len(phrases)), [len(phrase.texts) for phrase in phrases])
    mentions = sparse(rows, np.concatenate([phrase.texts for phrase in phrases]), (len(phrases), len(items)))
    nearness, names = _nearness(graph, items, phrases, mentions)
    counts = mentions.sum(axis=1)
    telling = mentions.multiply(nearness).sum(axis=1) / counts
    plainness = [1 if len(phrase.stems) == 1 or phrase.words[0].isupper() else WORDY for phrase in phrases]
    scores = telling * binary_entropy(counts / len(items)) * plainness
    # "Floral" is a better question than "narcissus", since it stands for jasmine and lilac as well.
    kinship = np.maximum(names @ names.T - KINDRED, 0) * (1 - np.eye(len(names)))
    scores *= kinship @ (counts / len(items)) + LEAST_KIN
    scores[(telling < LEAST_TELLING) | _repeats_a_facet(mentions, graph.links[items][:, graph.askable])] = -np.inf

    chosen: list[int] = []
    for row in top(scores, len(scores)).tolist():
        alike = (nearness[chosen] @ nearness[row] / len(items) > TOO_ALIKE) | (
            names[chosen] @ names[row] > SAME_MEANING
        )
        shares_a_word = any(set(phrases[row].stems) & set(phrases[other].stems) for other in chosen)
        if len(chosen) < count and not (alike.any() or shares_a_word):
            chosen.append(row)
    return [Proposal(phrases[row].words, float(counts[row]) / len(items)) for row in chosen]


def _phrases_in(descriptions: Sequence[str]) -> list[_Phrase]:
    """Those that are neither rare nor everywhere, and not mostly a part of a longer one."""
    texts: dict[tuple[str, ...], list[int]] = defaultdict(list)
    spellings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for place, description in enumerate(descriptions):
        for stems, words in dict(_runs_of_words(description[:OPENING])).items():
            texts[stems].append(place)
            spellings[stems].append(words)
    fewest = max(FEWEST_MENTIONS, LEAST_SHARE * len(descriptions))
    counts = {stems: len(places) for stems, places in texts.items() if len(places) >= fewest}
    parts = {
        part
        for stems, count in counts.items()
        for part in (stems[1:], stems[:-1])
        if count >= PART_OF_A_PHRASE * counts.get(part, np.inf)
    }
    return [
        _Phrase(stems, _usual_spelling(spellings[stems]), texts[stems])
        for stems, count in counts.items()
        if stems not in parts and count <= GREATEST_SHARE * len(descriptions)
    ]


def _runs_of_words(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each with its stems. None crosses a punctuation mark, or a word that says nothing."""
    for clause in _CLAUSE_END.split(text):
        words = clause.split()
        plain = [folded(word).replace("'", "").replace("’", "") for word in words]
        stems, start = stems_of(plain), 0
        for end, word in enumerate(plain, 1):
            if word in FILLER or word in SHOP_TALK or len(word) < 2:
                start = end
            for first in range(max(start, end - LONGEST), end):
                if not VAGUE.issuperset(plain[first:end]):
                    yield tuple(stems[first:end]), " ".join(words[first:end])


def _usual_spelling(spellings: list[str]) -> str:
    is_name = np.mean([words[0].isupper() for words in spellings]) >= NAME_SHARE
    return Counter(spellings if is_name else map(str.lower, spellings)).most_common(1)[0][0]


def _nearness(graph: Graph, items: Indices, phrases: list[_Phrase], mentions: csr_array) -> tuple[Floats, Floats]:
    """Phrases × items, in standard deviations; and the phrases' own vectors.

    With no encoder, an item is near a phrase if it shares other phrases with the other items that mention it.
    """
    if encoder := graph.texts.encoder:
        names = encoder.vectors(phrase.words for phrase in phrases)
        nearness = names @ graph.texts.vectors_of(items).T
    else:
        names, has = np.zeros((len(phrases), 0), np.float32), mentions.toarray()
        centred = standardised(has)
        together = centred @ centred.T / len(items)
        np.fill_diagonal(together, 0)
        nearness = together @ centred
    return standardised(nearness), names


def _repeats_a_facet(mentions: csr_array, links: csr_array) -> Mask:
    both = (mentions @ links).tocsr()
    count, rows = links.shape[0], row_numbers(both)
    ours, theirs = mentions.sum(axis=1)[rows] / count, links.sum(axis=0)[both.indices] / count
    correlations = (both.data / count - ours * theirs) / np.sqrt(ours * (1 - ours) * theirs * (1 - theirs) + 1e-12)
    return np.isin(np.arange(mentions.shape[0]), rows[correlations > FACET_OVERLAP])
