"""Reads all that a person has said unasked as one exchange."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from engine.conversation import Exchange, naming
from engine.evidence import Evidence
from engine.graph import Graph
from engine.replies import evidence_of
from engine.text.evidence import LikenessEvidence


def requesting(said: Iterable[Evidence], graph: Graph) -> Exchange:
    """Some things are read together: two brands mean either, and two films make one taste."""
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
    return Exchange(replace(move, volunteered=tuple(others)), chosen)
