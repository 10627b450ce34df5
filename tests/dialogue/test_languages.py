"""A finder in German, French or Spanish."""

import html
import re

import pytest
from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po
from django.test import Client

from conversations.accounts.models import ApiKey
from conversations.catalog.models import Catalog, Facet, Language
from conversations.catalog.quantities import CURRENCY, bounds_in_words, number_in_words
from conversations.common.languages import speaking
from conversations.dialogue.critiques import LABELS
from engine.language.scales import MEASURES
from engine.numbers import Bounds
from tests import shop
from tests.translatable import LOCALE, marked_strings

SNACKS = "id,title,zutaten,price\n" + "".join(
    f"s{number},Riegel {number},{ingredients},{price}\n"
    for number, (ingredients, price) in enumerate(
        (ingredients, price)
        for ingredients in ("Nüsse|Honig", "Arachides|Honig", "Kakao|Sans gluten", "Kakao|Gluten")
        for price in (2.5, 4, 7, 9, 12, 15, 21, 30, 44, 60, 85, 1299)
    )
)


def placeholders(text):
    return sorted(re.findall(r"%\(\w+\)s|%[sd]|\{\w+\}|</?\w+>", text))


def texts(strings):
    return [strings] if isinstance(strings, str) else list(strings)


@pytest.mark.parametrize("language", Language.values[1:])
def test_every_string_is_translated_and_compiled(language):
    folder = LOCALE / language / "LC_MESSAGES"
    with (folder / "django.po").open("rb") as source, (folder / "django.mo").open("rb") as binary:
        written, compiled = (
            {tuple(texts(message.id)): texts(message.string) for message in messages if message.id}
            for messages in (read_po(source), read_mo(binary))
        )

    assert set(written) == {tuple(texts(strings)) for strings in marked_strings()}
    for originals, translations in written.items():
        assert all(translations), originals
        assert list(map(placeholders, originals)) == list(map(placeholders, translations)), originals
    assert compiled == written, "Run: pybabel compile -D django -d conversations/dialogue/locale"


def test_every_critique_has_a_label():
    assert set(LABELS) == {words for measure in MEASURES for words in measure.critiques if words}


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["€1,299.50", "1.3 kg", "1 player", "up to €800", "1990s"]),
        ("de", ["1.299,50 €", "1,3 kg", "1 Spieler", "bis 800 €", "1990er"]),
        ("fr", ["1 299,50 €", "1,3 kg", "1 joueur", "jusqu’à 800 €", "années 1990"]),
        ("es", ["1 299,50 €", "1,3 kg", "1 jugador", "hasta 800 €", "década de 1990"]),
    ],
)
def test_money_and_numbers(language, expected):
    with speaking(language):
        said = [
            number_in_words(1299.5, CURRENCY, "€"),
            number_in_words(1.3, "kg"),
            number_in_words(1, "players"),
            bounds_in_words(Bounds(at_most=800), CURRENCY, "€"),
            bounds_in_words(Bounds(1990, 1999), "year"),
        ]

    assert [" ".join(words.split()) for words in said] == expected


@pytest.fixture
def snacks(load):
    load("--publish", "--currency", "€", items=SNACKS)
    Catalog.named("shop").change(language="de")
    return shop.train("shop")


def test_the_api_speaks_the_language_and_keeps_the_owners_words(catalog, api):
    def questions():
        conversation, asked = api.start(question_style="choice"), set()
        while conversation["turn"]["kind"] != "list":
            asked.add(conversation["turn"]["text"])
            conversation = api.answer(conversation, answer="unsure")
        assert conversation["turn"]["text"] == heading
        return asked

    Facet.objects.filter(name="kind").update(prompt="What for?")
    catalog.change()
    heading = "Here are your recommendations."
    assert questions() >= {"What for?", "Which brands do you like?"}
    catalog.change(language="de")
    heading = "Hier sind Ihre Empfehlungen."
    assert questions() >= {"What for?", "Welche Marken mögen Sie?"}
    assert "required" in api.act(api.start(), "answers", 400)["error"]["message"]


def test_refusals_and_limits_are_understood(snacks):
    api = shop.Api(ApiKey.issue(snacks))
    cases = [
        ("de", "Ich suche etwas ohne Nüsse bis 10 €", {"Nüsse"}, 10),
        ("de", "keine Nüsse oder Arachides, nicht mehr als 5 Euro", {"Nüsse", "Arachides"}, 5),
        ("de", "Nüsse mag ich nicht. Höchstens 10 €", {"Nüsse"}, 10),
        ("de", "Kakao-Allergie, unter 10 €", {"Kakao"}, 10),
        ("fr", "je ne veux pas d’arachides, moins de 10 €", {"Arachides"}, 10),
        ("fr", "sans gluten, moins de 8 euros", {"Nüsse", "Arachides", "|Gluten"}, 8),
        ("es", "sin kakao y menos de 10 €", {"Kakao"}, 10),
    ]
    rows = {line.split(",")[0]: line for line in SNACKS.splitlines()}
    for language, text, refused, budget in cases:
        snacks.change(language=language)
        conversation = api.start(text=text)
        listed = [rows[item] for item in api.ids(conversation, 3)]

        assert len(conversation["wishes"]) >= 2, (text, conversation["wishes"])
        assert all(wish["must"] or wish["label"] == "Sans gluten" for wish in conversation["wishes"]), (
            text,
            conversation["wishes"],
        )
        assert listed, text
        assert not any(word in row for row in listed for word in refused), (text, conversation["wishes"])
        assert all(float(row.split(",")[-1]) <= budget for row in listed), text


def test_critiques_and_more_like_this_work(client, snacks):
    url = shop.begin(client, text="Nüsse")
    first = shop.listed_items(client, url)[0]
    assert 'value="Cheaper" class="chip">Günstiger<' in client.get(url).text

    client.post(f"{url}wishes/", {"text": "Cheaper"})
    client.post(f"{url}wishes/", {"like": first})

    nuts, cheaper, alike = (wish.label for wish in shop.transcript_of().standing_wishes)
    assert nuts == "Nüsse"
    assert re.fullmatch(r"bis [\d,]+\s€", cheaper)
    assert alike.startswith("ähnlich wie Riegel")


def test_error_pages_follow_and_other_pages_stay_english(client, admin, snacks):
    url, strict = shop.begin(client), Client(enforce_csrf_checks=True)

    assert "Nicht gefunden" in client.get(f"{url}items/999999/").text
    assert "Das hat nicht geklappt" in client.post(f"{url}answer/", {"turn": 99}).text
    assert all("Diese Seite ist abgelaufen" in strict.post(path).text for path in ("/c/shop/", f"{url}list/"))
    for page in (client.get("/"), admin.get("/admin/catalogs/shop/look/"), admin.get("/admin/catalogs/shop/finder/")):
        assert '<html lang="en">' in html.unescape(page.text)
