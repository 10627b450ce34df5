"""Reads all that a person has said unasked as one exchange."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from engine.conversation import Exchange, naming
from engine.data import Request
from engine.evidence import Evidence
from engine.graph import Graph
from engine.replies import evidence_of
from engine.text.evidence import LikenessEvidence, RefusalEvidence, WordsEvidence


def requesting(said: Iterable[Evidence], graph: Graph) -> Exchange:
    """Some things are read together: two brands mean either, and two films make one taste."""
    said = list(said)
    preferred: list[int] = []
    required: list[int] = []
    named: dict[bool, tuple[int, ...]] = defaultdict(tuple)
    others: list[Evidence] = []
    for evidence in said:
        if evidence.wanted and len(evidence.attributes) == 1:
            (required if evidence.must else preferred).extend(evidence.attributes)
        elif isinstance(evidence, LikenessEvidence):
            named[evidence.wanted] += evidence.items
        else:
            others.append(evidence)
    others += [replace(one, must=True) for one in evidence_of(naming(tuple(required)), graph)]
    others += [LikenessEvidence(items=items, wanted=wanted) for wanted, items in named.items() if items]
    move, chosen = naming(tuple(preferred))
    return Exchange(replace(move, volunteered=tuple(others), request=request_of(said) if said else None), chosen)


def leads_anywhere(evidence: Evidence, graph: Graph) -> bool:
    """Words that no item has or comes near to are better dropped, and the person told so."""
    return not isinstance(evidence, WordsEvidence) or evidence.finds_anything(graph)


def request_of(said: Iterable[Evidence]) -> Request:
    return reduce(Request.joined, map(_gist, said), Request())


def _gist(evidence: Evidence) -> Request:
    match evidence:
        case WordsEvidence(text=text, stems=stems):
            return Request(text, stems)
        case LikenessEvidence(items=items):
            return Request(liked=items) if evidence.wanted else Request(disliked=items)
        case RefusalEvidence(text=text):
            return Request(refused=(text,)) if evidence.must else Request(unwelcome=(text,))
    return Request(attributes=evidence.attributes if evidence.wanted else ())
