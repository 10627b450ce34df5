"""A made-up bike shop, shaped as an owner would shape it."""

from pathlib import Path

from conversations.catalog import shaping
from conversations.catalog.models import Catalog, Facet, LimitDirection

BIKES = Path(__file__).with_name("bikes.csv")
SETTINGS = {
    "description": "A sample shop. Its 48 bikes, their brands and their prices are all made up.",
    "examples": "An electric bike for the school run\nA road bike under £1,000\nA folding bike under 12 kg",
    "currency": "£",
}
FACETS: dict[str, dict[str, object]] = {
    "type": {"shown": True},
    "brand": {"shown": False, "asked": False},  # nobody has heard of them
    "frame": {"shown": True, "prompt": "What should the frame be made of?"},
    "features": {"prompt": "Which of these do you want?", "question": "Would you like it with {value}?"},
    "electric": {"shown": True, "question": "Would you like an {value} bike?"},
    "gears": {"shown": True, "limit": LimitDirection.AT_LEAST, "prompt": "How many gears do you need?"},
    "weight (kg)": {"shown": True},
}
SHAPE = {
    "questions": [
        {
            "text": "What will you use it for?",
            "help": "Choose what you will do most often.",
            "answers": [
                {"label": "Getting around town", "attributes": [["type", "City"], ["type", "Folding"]]},
                {
                    "label": "Taking it on the train",
                    "attributes": [["type", "Folding"]],
                    "limits": [{"facet": "weight (kg)", "at_most": 14}],
                },
                {"label": "Going fast on roads", "attributes": [["type", "Road"]]},
                {"label": "Tracks and trails", "attributes": [["type", "Mountain"], ["type", "Gravel"]]},
                {"label": "Long trips", "attributes": [["type", "Touring"], ["type", "Gravel"]], "words": "luggage"},
                {"label": "Carrying children or shopping", "attributes": [["type", "Cargo"]]},
            ],
        }
    ],
    "facets": [
        {"name": "price", "placement": "always"},
        {"name": "frame", "help": "Steel is tough, aluminium is good value, and carbon is the lightest."},
        {"name": "weight (kg)", "help": "Most people can carry 12 kg up a flight of stairs."},
    ],
}


def shape(catalog: Catalog) -> None:
    for name, fields in FACETS.items():
        Facet.objects.filter(catalog=catalog, name=name).update(**fields)
    shaping.restore(catalog, shaping.checked(SHAPE))
    catalog.change(**SETTINGS)
