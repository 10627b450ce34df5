"""A catalogue's facets and attributes, under every spelling that means them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

from django.db.models import QuerySet

from conversations.catalog import kinds, merits
from conversations.catalog.grouping import Grouping
from conversations.catalog.models import IS_WORDS, Attribute, Catalog, Facet, FacetKind
from conversations.catalog.nouns import default_noun
from conversations.catalog.records import facet_name
from conversations.catalog.text import is_placeholder, name_key, spelling_key, tidy
from conversations.catalog.wording import offers_a_choice

Pair = tuple[str, str]  # a facet's name and a value
Values = Mapping[str, Sequence[str]]  # an item's, by facet

TAG_FACETS = ("tag", "tags")
# A tag that equals one of these facets' values is that attribute, and would otherwise be asked twice.
FACETS_OVER_TAGS = ("genre", "genres", "type", "category", "categories", "brand", "vendor", "color", "colour", "decade")
_PASSED_TO_GROUPS = ("label", "question", "prompt", "help", "placement", "kind", "asked", "variants")


class Vocabulary:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.facets = {facet.name: facet for facet in Facet.objects.with_deleted(catalog)}
        self.deleted = {name for name, facet in self.facets.items() if facet.deleted}
        self._names = {name_key(name): name for name in self.facets}
        self._facet_cache: dict[str, str] = {}
        self.ids: dict[Pair, int] = {}
        self.read_ids(Attribute.objects.current(catalog))
        self.pairs = {pk: pair for pair, pk in self.ids.items()}
        self._spellings = {(pair[0], spelling_key(pair[1])): pair for pair in self.ids}
        self._resolved: dict[str, dict[str, Pair | None]] = defaultdict(dict)  # by facet and value, as they are given
        self.renamed: dict[str, Facet] = {}  # the facets that new names take the place of
        self.settings: dict[str, dict[str, Any]] = {}  # of facets, as their columns' roles imply
        self.placeholders: Counter[str] = Counter()
        self.unasked: set[Pair] = set()  # of new attributes
        self.groupings = {
            name: Grouping(**facet.grouping)
            for name, facet in self.facets.items()
            if facet.grouping and not facet.deleted
        }
        self._groups: dict[Pair, set[Pair]] = {}

    def facet(self, text: str) -> str:
        if text not in self._facet_cache:
            self._facet_cache[text] = self._names.setdefault(name_key(text), facet_name(text))
        return self._facet_cache[text]

    def holds_numbers(self, name: str) -> bool:
        return name in self.facets and self.facets[name].kind == FacetKind.NUMBER

    def of_column(self, column: str) -> list[str]:
        """The facets that a column of this name has made. One of numbers is also named after their unit."""
        names = sorted(self.facets.keys() - self.deleted)
        return [
            name
            for name in names
            if name_key(column) == name_key(name)
            or (self.holds_numbers(name) and name_key(column) == name_key(name.rpartition(" in ")[0]))
        ]

    def learn(self, items: Iterable[Values]) -> None:
        """Of the spellings of a new value, the most common one is kept."""
        by_facet = defaultdict[str, list[str]](list)
        for values in items:
            for name, texts in values.items():
                by_facet[name] += texts
        counts = {(name, text): count for name, texts in by_facet.items() for text, count in Counter(texts).items()}
        for name, text in sorted(counts, key=lambda pair: (self.facet(pair[0]) in TAG_FACETS, -counts[pair], pair)):
            facet, value = self.facet(name), tidy(text)
            if is_placeholder(value):
                self.placeholders[f"{facet}: {value}"] += counts[name, text]
                self._resolved[name][text] = None
                continue
            key = spelling_key(value)
            homes = [facet, *(home for home in FACETS_OVER_TAGS if facet in TAG_FACETS and home not in self.deleted)]
            known = next((self._spellings[home, key] for home in homes if (home, key) in self._spellings), None)
            self._resolved[name][text] = known or self._spellings.setdefault((facet, key), (facet, value))

    def resolve(self, facet: str, value: str) -> Pair | None:
        """The attribute that a spelling means, or None for a placeholder."""
        if value not in self._resolved[facet]:
            self.learn([{facet: [value]}])
        return self._resolved[facet][value]

    def resolve_all(self, values: Values) -> set[Pair]:
        """The attributes of an item whose values have been learned."""
        return {pair for facet, texts in values.items() for text in texts if (pair := self._resolved[facet][text])}

    def with_groups(self, attributes: Set[Pair]) -> set[Pair]:
        """An item's attributes, with those of grouped facets worked out anew from the rest."""
        given = [pair for pair in attributes if pair[0] not in self.groupings]
        return set(given).union(*map(self._groups_of, given))

    def group(self, name: str, grouping: Grouping) -> None:
        """A grouped facet starts with its source's settings, and is asked in its place."""
        if name not in self.groupings:
            source = grouping.sources[0]
            fields = _defaults(source) | self.settings.get(source, {})
            if source in self.facets:
                fields = {key: getattr(self.facets[source], key) for key in _PASSED_TO_GROUPS}
            self.settings[name] = fields | {"label": fields.get("label") or default_noun(source), "shown": False}
            for source in grouping.sources:
                self._set(source, asked=False, placement="")
        self.groupings[name], self._groups = grouping, {}
        self._set(name, grouping=grouping.stored())

    def ungroup(self, name: str) -> None:
        for source in self.groupings.pop(name).sources:
            self._set(source, asked=self.facets[name].asked)
        self._groups = {}

    def _set(self, facet: str, **fields: Any) -> None:
        self.settings[facet] = self.settings.get(facet, {}) | fields

    def _groups_of(self, pair: Pair) -> set[Pair]:
        if pair not in self._groups:
            facet, value = pair
            groups = (
                self.resolve(grouped, name)
                for grouped, grouping in self.groupings.items()
                if facet in grouping.sources
                for name in grouping.names_for(value)
            )
            self._groups[pair] = set(filter(None, groups))
        return self._groups[pair]

    def add_facets(self, names: Iterable[str], generation: int, numbers_of: Callable[[str], list[float]]) -> None:
        for name in sorted(set(names) - set(self.facets)):
            fields = _defaults(name)
            if name in self.settings:
                fields |= self.settings[name]
            elif (numbers := numbers_of(name)) and (merit := merits.default_merit(name, numbers)):
                fields |= merits.settings_for(merit)
            if old := self.renamed.get(name):
                edited = [key for key, usual in _defaults(old.name).items() if getattr(old, key) != usual]
                fields |= {key: getattr(old, key) for key in ("asked", "variants", "merit", *edited)}
            self.facets[name] = Facet.objects.create(catalog=self._catalog, since=generation, name=name, **fields)

    def read_ids(self, attributes: QuerySet[Attribute]) -> None:
        rows = attributes.filter(IS_WORDS).values_list("facet__name", "value", "pk")
        self.ids |= {(facet, value): pk for facet, value, pk in rows}


def _defaults(facet: str) -> dict[str, Any]:
    return {
        "question": "",
        "prompt": "",
        "variants": offers_a_choice(facet),
        "kind": kinds.default_kind(facet),
        "limit": kinds.default_limit(facet),
        "shown": kinds.is_shown_by_default(facet),
    }
