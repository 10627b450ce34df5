"""A model version as it serves now: its parts, with the catalogue's later changes laid over them."""

import threading
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import cast

import numpy as np
from cachetools import LRUCache

from conversations.catalog.models import Catalog, Listing, OwnQuestion
from conversations.catalog.presenting import Card, FacetLabel, Fact, Label, cards_of, facets_of, labels_of
from conversations.catalog.text import search_key, spelling_key
from conversations.common.errors import ConflictError
from conversations.common.languages import spoken
from conversations.serving import facts, records, text_records
from conversations.serving.models import GraphRecord
from conversations.training import files, structure, texts, topics, versions
from conversations.training.id_index import IdIndex
from conversations.training.models import ModelVersion
from engine.arrays import Floats, top
from engine.graph import Graph
from engine.language.lexicon import Lexicon, NumberFacet
from engine.model import Model, P
from engine.numbers import Ask
from engine.part import Part
from engine.strategy import Strategy
from engine.topics.labelling import Topic

VERSIONS_IN_MEMORY = 32
CARDS_LOADED = 10_000


class ServedModel:
    """Good for one revision of the catalogue, and shared by all of a process's conversations."""

    def __init__(
        self,
        catalog: Catalog,
        version: ModelVersion,
        earlier: "ServedModel | None" = None,
        record: GraphRecord | None = None,
    ) -> None:
        """It shares the files that an `earlier` one of this version has read. With a `record`, it serves the past."""
        self.catalog, self.version, self.revision = catalog, version, catalog.revision
        self._parts: dict[type[Part], Part] = earlier._parts if earlier else {}
        self._trained = structure.Structure(self._part(IdIndex), self._part(Graph))
        overlay = earlier._overlay if earlier else texts.Overlay.empty(version, self._trained.id_index)
        if record:
            self.id_index, graph = records.restored(record, self._trained)
            self._overlay: texts.Overlay = text_records.restored(record.pieces, overlay)
        else:
            self.id_index, graph = structure.updated(catalog, self._trained, version.generation)
            self._overlay = overlay.updated(catalog, self.id_index)
        self.graph = self._overlay.laid_over(graph)
        self.labels: dict[int, Label] = labels_of(catalog)
        self.facets = facets_of(catalog)
        if earlier and earlier.labels == self.labels:
            self.labels = earlier.labels  # which have been put into words
        self.attribute_ids: list[int] = self.id_index.attribute_ids.tolist()
        self.attribute_rows = {pk: row for row, pk in enumerate(self.attribute_ids)}
        self._models: dict[type[Strategy], Model] = {}
        self._cards = earlier._unchanged_cards(catalog) if earlier else {}
        self._facts: dict[tuple[int, str], list[Fact]] = {}  # by row and language

    @cached_property
    def record_key(self) -> str:
        """With it, `served_then` gives this very state of the catalogue again."""
        return records.keep(self.version, self._trained, structure.Structure(self.id_index, self.graph), self._overlay)

    @cached_property
    def popularity(self) -> Floats:
        """By likes, and among equals by the catalogue's own figures, such as sales."""
        popularity: Floats = self.id_index.popularity + self.graph.standings.fame
        return popularity

    @cached_property
    def lexicon(self) -> Lexicon:
        """The words by which typed requests are read."""
        graph, labels = self.graph, map(self.label_at, range(self.graph.attribute_count))
        nameable = (graph.support > 0) & ~graph.is_bounded
        values = {
            row: (label.facet, label.value)
            for row, label in enumerate(labels)
            if nameable[row] and self.may_be_named(label.pk)
        }
        numbers = [
            NumberFacet(facet.pk, facet.noun(of_span), facet.unit, of_span)
            for facet in self.number_facets
            if facet.pk not in graph.span_ends
            for of_span in [graph.limits.get(facet.pk) == Ask.SPAN]
        ]
        return Lexicon(
            graph, values, numbers, self.popularity, self._titles_at, self.catalog.currency, self.catalog.language
        )

    @cached_property
    def number_facets(self) -> list[FacetLabel]:
        """Those that visitors may speak of."""
        facets = (self.facets[pk] for pk in self.graph.number_facets.tolist())
        return [facet for facet in facets if facet.asked or facet.shown]

    @cached_property
    def own_questions(self) -> list[OwnQuestion]:
        return list(OwnQuestion.objects.filter(catalog=self.catalog).prefetch_related("answers"))

    def label_at(self, row: int) -> Label:
        return self.labels[self.attribute_ids[row]]

    def model(self, strategy: type[Strategy]) -> Model:
        if strategy not in self._models:
            self._models[strategy] = Model(self.graph, map(self._part, strategy.needs))
        return self._models[strategy]

    def cards(self, item_ids: Sequence[int]) -> list[Card]:
        """Deleted items are left out."""
        cards = self._cards
        if missing := [pk for pk in item_ids if pk not in cards]:
            if not 0 < len(cards) < 2 * CARDS_LOADED:
                # With the popular ones at hand, few turns need a query for their titles.
                popular = self.id_index.item_ids[top(self.popularity, CARDS_LOADED)]
                cards, missing = {}, [*item_ids, *popular.tolist()]
            cards |= cards_of(self.catalog, missing)
            self._cards = cards
        return [cards[pk] for pk in item_ids if pk in cards]

    @cached_property
    def popular_cards(self) -> list[tuple[str, Card]]:
        """Of the items on offer, most popular first, each with the key by which it is searched."""
        rows = top(np.where(self.graph.on_offer, self.popularity, -np.inf), CARDS_LOADED)
        return [(search_key(card.title), card) for card in self.cards(self.id_index.item_ids[rows].tolist())]

    def on_offer(self, item_ids: Sequence[int]) -> list[int]:
        rows = self.id_index.items.rows(item_ids).tolist()
        return [pk for pk, row in zip(item_ids, rows, strict=True) if row >= 0 and self.graph.on_offer[row]]

    def facts_at(self, row: int) -> list[Fact]:
        """What visitors may see of the item in that row of the graph: the facets that are shown or asked."""
        if len(self._facts) >= CARDS_LOADED:
            self._facts = {}
        known, key = self._facts, (row, spoken())
        if key not in known:
            known[key] = facts.of_item(self.graph, row, self.facets, self.label_at)
        return known[key]

    def is_inferred(self, attribute: int, item: int) -> bool:
        """Whether neither a file nor the owner has said if the item has the attribute. Both are rows of the graph."""
        topic = self._topics.get(attribute) if self.graph.opinions[attribute] else None
        return topic is not None and item not in topic.marks

    @cached_property
    def _topics(self) -> dict[int, Topic]:
        return topics.for_engine(self.catalog, self.id_index, self.graph)

    def may_be_named(self, attribute_id: int) -> bool:
        """Whatever visitors can be asked about, or can see on cards, they can speak of."""
        row = self.attribute_rows.get(attribute_id)
        return row is not None and (self.labels[attribute_id].asked or self.facets[self.graph.facets[row]].shown)

    @cached_property
    def nameable(self) -> list[tuple[str, Label]]:
        """The attributes that may be asked for, commonest first, each with the key by which it is searched."""
        support = self.graph.support
        labels = (self.label_at(row) for row in np.argsort(-support, kind="stable") if support[row])
        distinct = {(label.noun, label.text): label for label in reversed(list(labels)) if label.asked}
        return [(spelling_key(search_key(label.text)), label) for label in reversed(distinct.values())]

    def _titles_at(self, rows: Sequence[int]) -> list[str]:
        item_ids = self.id_index.item_ids[list(rows)].tolist()
        titles = {card.pk: card.title for card in self.cards(item_ids)}
        return [titles.get(item, "") for item in item_ids]

    def _unchanged_cards(self, now: Catalog) -> dict[int, Card]:
        same_prices = (now.currency, now.language) == (self.catalog.currency, self.catalog.language)
        cards = dict(self._cards) if same_prices else {}
        changed = Listing.objects.filter(catalog=now, since__gt=self.catalog.generation)
        for item in changed.values_list("item", flat=True):
            cards.pop(item, None)
        return cards

    def _part(self, kind: type[P]) -> P:
        if kind not in self._parts:
            self._parts[kind] = files.load(self.version, kind)
        return cast(P, self._parts[kind])


_served_models: LRUCache[int, ServedModel] = LRUCache(VERSIONS_IN_MEMORY)
_lock = threading.Lock()


def served_model(
    catalog: Catalog, strategy: type[Strategy] | None = None, version: ModelVersion | None = None
) -> ServedModel:
    """With the strategy's parts loaded. If the version is gone or damaged, the active one stands in."""
    if version is None or not version.is_usable:
        version = versions.active(catalog)
    if strategy and strategy.name not in version.strategies:
        raise ConflictError(
            f"The {strategy.name} strategy is not trained for {catalog}. "
            "Enable it in the training settings and retrain, or activate a version that has it."
        )
    try:
        with _lock:
            served = _served_models.get(version.pk)
        if served is None or served.revision < catalog.revision:
            served = ServedModel(copy(catalog), version, served)
            with _lock:
                _served_models[version.pk] = served
        if strategy:
            served.model(strategy)
    except files.DamagedModelError as error:
        versions.report_damage(version, error)
        return served_model(catalog, strategy)
    return served


def served_then(catalog: Catalog, strategy: type[Strategy], record_key: str) -> ServedModel | None:
    """None once the record, or its model version, is gone."""
    record = GraphRecord.objects.filter(key=record_key, version__catalog=catalog).select_related("version").first()
    if not (record and record.version.is_usable):
        return None
    now = served_model(catalog, strategy, record.version)
    if now.version != record.version:
        return None  # its files turned out to be damaged
    try:
        return now if now.record_key == record_key else ServedModel(now.catalog, now.version, now, record)
    except text_records.GoneError:
        return None


def forget_served_models() -> None:
    with _lock:
        _served_models.clear()
