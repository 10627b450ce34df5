"""How a catalogue's finder looks to visitors, and how that travels in an export."""

from base64 import b64decode, b64encode
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_noop

from conversations.catalog import logos
from conversations.catalog.models import Catalog

FIELDS = ("language", "accent", "offers_seen")
BUTTONS = {
    "start": gettext_noop("Start"),
    "show": gettext_noop("Show me now"),
    "chosen": gettext_noop("This is it"),
    "open": gettext_noop("Open it"),
    "like": gettext_noop("Like"),
    "dislike": gettext_noop("Dislike"),
    "seen": gettext_noop("Seen it"),
}
LONGEST_BUTTON = 30


def buttons_of(catalog: Catalog) -> dict[str, str]:
    return {name: gettext(usual) for name, usual in BUTTONS.items()} | (catalog.button_words or {})


def offers_seen(catalog: Catalog, has_prices: bool) -> bool:
    """One has seen a film, but not a laptop. An owner who has worded the button wants it."""
    if catalog.offers_seen is not None:
        return catalog.offers_seen
    return not has_prices or "seen" in (catalog.button_words or {})


def button_field() -> forms.CharField:
    return forms.CharField(max_length=LONGEST_BUTTON, required=False)


def described(catalog: Catalog) -> dict[str, Any]:
    logo = b64encode(logos.content_of(catalog)).decode()
    return {name: getattr(catalog, name) for name in FIELDS} | {"buttons": catalog.button_words or {}, "logo": logo}


def checked(given: dict[str, Any]) -> dict[str, Any]:
    """What an older export lacks is left as it is."""
    fields = {field.name: field for field in Catalog._meta.fields}
    look = {name: fields[name].clean(given[name], None) for name in FIELDS if name in given}
    words = {name: button_field().clean(given.get("buttons", {}).get(name)) for name in BUTTONS}
    if any(words.values()):
        look["button_words"] = {name: text for name, text in words.items() if text}
    return look | ({"logo": logos.redrawn(b64decode(given["logo"]))} if given.get("logo") else {})


def restore(catalog: Catalog, look: dict[str, Any]) -> None:
    catalog.change(**{name: value for name, value in look.items() if name != "logo"})
    if "logo" in look:
        logos.replace(catalog, look["logo"])
