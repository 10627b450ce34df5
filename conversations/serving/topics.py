"""A served model's topics: which of their labels are only inferred, and which further ones it would propose."""

from collections.abc import Hashable, Mapping
from threading import Lock
from weakref import WeakKeyDictionary

from cachetools import LRUCache, cached

from conversations.serving.served import ServedModel
from conversations.training import topics
from engine.topics.labelling import Topic
from engine.topics.proposing import Proposal

PROPOSED = 24

_proposed: LRUCache[Hashable, list[Proposal]] = LRUCache(32)


def is_inferred(served: ServedModel, attribute: int, item: int) -> bool:
    """Whether neither a file nor the owner has said if the item has the attribute. Both are rows of the graph."""
    if not served.graph.opinions[attribute]:
        return False
    topic = _topics(served).get(attribute)
    return topic is not None and item not in topic.marks


@cached(WeakKeyDictionary(), key=lambda served: served, lock=Lock())
def _topics(served: ServedModel) -> Mapping[int, Topic]:
    return topics.for_engine(served.catalog, served.id_index, served.graph)


def has_proposals_ready(served: ServedModel) -> bool:
    return _version_key(served) in _proposed


def _version_key(served: ServedModel) -> Hashable:
    return served.version.folder, served.version.activated_at


@cached(_proposed, key=_version_key, lock=Lock())
def proposals(served: ServedModel) -> list[Proposal]:
    """Once for each model version, since it takes a second or two."""
    return topics.proposals(served.catalog, served.id_index, served.graph, PROPOSED)
