"""The further topics that a served model would propose."""

from collections.abc import Hashable
from threading import Lock

from cachetools import LRUCache, cached

from conversations.serving.served import ServedModel
from conversations.training import topics
from engine.topics.proposing import Proposal

PROPOSED = 24

_proposed: LRUCache[Hashable, list[Proposal]] = LRUCache(32)


def has_proposals_ready(served: ServedModel) -> bool:
    return _version_key(served) in _proposed


def _version_key(served: ServedModel) -> Hashable:
    return served.version.folder, served.version.activated_at


@cached(_proposed, key=_version_key, lock=Lock())
def proposals(served: ServedModel) -> list[Proposal]:
    """Once for each model version, since it takes a second or two."""
    return topics.proposals(served.catalog, served.id_index, served.graph, PROPOSED)
