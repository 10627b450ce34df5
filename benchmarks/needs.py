"""Shoppers with a budget and other needs, on real spec sheets as the importer reads them."""

import json
from collections.abc import Iterator

from benchmarks import datasets
from benchmarks.report import Figure
from benchmarks.site import temporary_site

SHEETS = {"Laptops": "laptops.csv", "Board games": "board-games.csv"}
SHOPPERS = 500

_SIMULATE = """
import json
from conversations.catalog.models import Catalog
from conversations.serving.served import served_model
from conversations.training.conversation_settings import settings_of
from engine.evaluation.needs import draw_needs, simulate_needs
from engine.rfcr_plus.strategy import RfcrPlus
catalog = Catalog.named("sheet")
served = served_model(catalog)
shoppers = draw_needs(served.graph, {shoppers}, seed=1)
model, settings = served.model(RfcrPlus), settings_of(catalog)
runs = (simulate_needs(RfcrPlus, model, settings, shoppers, may_type) for may_type in (True, False))
print(json.dumps([[served.facets[facet].name for facet in served.graph.limits], *(run["needs_met"] for run in runs)]))
"""


def run() -> Iterator[Figure]:
    for name, file in SHEETS.items():
        with temporary_site() as site:
            site.run("import_catalog", "sheet", "--items", datasets.locate("sheets") / file, "--skip-bad-rows")
            site.run("train", "sheet")
            facets, typing, tapping = json.loads(site.python(_SIMULATE.format(shoppers=SHOPPERS)))
        beside = f"{sum(tapping) / len(tapping):.3f} for shoppers who never type; needs on {', '.join(facets)}"
        yield Figure(f"{name}: share of the top five that meet every need", sum(typing) / len(typing), beside, 0.9)
