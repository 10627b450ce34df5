"""The recorded release has no numbers, so these rows are written as that release wrote them."""

import json

from tests.live.steps import live_site

RELEASED_ROWS = """
from django.db import connection
from django.db.migrations.loader import MigrationLoader

models = MigrationLoader(connection).project_state(("catalog", "0001_initial")).apps.all_models["catalog"]
shop = {"catalog": models["catalog"].objects.create(slug="shop", name="Shop", generation=1, currency="£"), "since": 1}
edges = {"price": [25, 1500], "players": [2, 4], "year": [1980, 1990], "cost per year": [160, 200], "genre": []}
facets = {name: models["facet"].objects.create(**shop, name=name, edges=edges[name]) for name in edges}

def attribute(facet, value):
    return models["attribute"].objects.get_or_create(**shop, facet=facets[facet], value=value)[0].pk

attribute("price", "under 7.5")  # from an earlier cut
for key, values, numbers in [
    ("a", ["under 25", "2 to 4", "1980s", "before 160", "Comedy"], [9.5, 3, 1989, 120]),
    ("b", ["1,500 or more", "4 or more", "before 1980", "160 to 199"], [1500, 4, 1979, 199.5]),
    ("c", ["25 to 1,500", "1 to 6"], [105]),
]:
    item = models["item"].objects.create(**shop, external_id=key)
    attributes, numbers = list(map(attribute, edges, values)), dict(zip(edges, numbers))
    models["listing"].objects.create(**shop, item=item, title=key, attributes=attributes, numbers=numbers)
"""

AS_UPGRADED = """
import json
from conversations.catalog.models import Catalog, Listing
from conversations.catalog.presenting import facets_of, labels_of
from conversations.training import structure

shop = Catalog.named("shop")
(index, graph), labels = structure.whole(shop), labels_of(shop)
keys = dict(Listing.objects.values_list("item_id", "item__external_id"))
print(json.dumps({
    "facets": {facet.name: [facet.kind, facet.unit] for facet in facets_of(shop).values()},
    "items": {
        labels[pk].text: "".join(sorted(keys[item] for item in index.item_ids[graph.items_with(row)]))
        for row, pk in enumerate(index.attribute_ids)
    },
    "listed": sorted(labels[pk].value for listing in Listing.objects.all() for pk in listing.attributes),
}))
"""


def test_released_ranges_get_bounds_and_hold_the_same_items():
    with live_site(5) as site:
        site.run("migrate", "catalog", "0001")
        site.python(RELEASED_ROWS)
        site.run("migrate")
        upgraded = json.loads(site.python(AS_UPGRADED))

    assert upgraded["facets"] == {
        "price": ["number", "currency"],
        "players": ["number", "players"],
        "year": ["number", "year"],
        "cost per year": ["number", "currency"],
        "genre": ["opinion", ""],
    }
    assert upgraded["listed"] == ["1 to 6", "Comedy"]
    assert upgraded["items"] == {
        "up to £7.50": "",
        "up to £25": "a",
        "£25 to £1,500": "bc",
        "£1,500 or more": "b",
        "1 player": "",
        "2 to 3 players": "a",
        "4 or more players": "b",
        "players: 1 to 6": "c",
        "1979 or earlier": "b",
        "1980s": "a",
        "1990 or later": "",
        "cost per year: up to £160": "a",
        "cost per year: £160 to £200": "b",
        "cost per year: £200 or more": "",
        "Comedy": "a",
    }
