"""A catalogue with no ratings, from its file to its lists."""

import itertools
import random

import pytest
from django.urls import reverse

from conversations.accounts.models import ApiKey
from conversations.catalog.models import Catalog, Facet, Item
from conversations.training import structure
from tests import shop

HEADER = "id,title,brand,type,colour,Ram,Weight,Price_euros\n"
LAPTOPS = [
    f"n{number},{brand} {kind} {number % 3},{brand},{kind},{colour},{ram}GB,{1 + number % 4 / 2}kg,{300 + 50 * ram}\n"
    for number, (brand, kind, colour, ram) in enumerate(
        itertools.product(shop.BRANDS, ("Slim", "Gaming", "Office"), ("red", "black", "white"), (4, 8, 16, 32))
    )
]


def serving(load, items, slug="shop", *options):
    load("--publish", *options, slug=slug, items=items)
    return shop.Api(ApiKey.issue(shop.train(slug)))


def talk(api, slug, seed, **start):
    """Every question of a conversation with random answers, and then its list."""
    answers, said = random.Random(seed), []
    conversation = api("POST", f"catalogs/{slug}/conversations/", start, 201)
    while (turn := conversation["turn"])["kind"] != "list":
        said.append((turn["text"], [option["value"] for option in turn["attributes"]]))
        chosen = [answers.choice(turn["attributes"])["id"]] if answers.random() < 0.75 else []
        conversation = api.answer(conversation, chosen=chosen)
    return said, api.ids(conversation, 30)


@pytest.mark.parametrize("style", ["auto", "yes_no"])
def test_the_order_of_the_file_changes_no_question_and_no_list(load, style):
    outcomes = []
    for seed in range(3):
        api = serving(load, HEADER + "".join(random.Random(seed).sample(LAPTOPS, len(LAPTOPS))), f"shop{seed}")
        Catalog.named(f"shop{seed}").change(question_style=style)
        outcomes.append([talk(api, f"shop{seed}", person) for person in range(4)])

    assert all(questions and listed for questions, listed in outcomes[0])
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_nor_does_the_order_of_the_ratings(load):
    outcomes = []
    for seed in range(2):
        files = {}
        for kind, text in (("items", shop.ITEMS), ("ratings", shop.RATINGS)):
            header, *rows = text.splitlines(keepends=True)
            files[kind] = header + "".join(random.Random(seed).sample(rows, len(rows)))
        load("--publish", slug=f"shop{seed}", **files)
        api = shop.Api(ApiKey.issue(shop.train(f"shop{seed}")))
        outcomes.append([talk(api, f"shop{seed}", person, user=f"u{person}") for person in range(3)])

    assert outcomes[0] == outcomes[1]


def test_variants_fill_a_list_only_when_nothing_else_fits(load):
    rows = [f"x{n},XPS 13,Dell,{900 + n},{9000 + n}\n" for n in range(12)]
    rows += [f"o{n},Other {n},Acer,{900 + n},{n}\n" for n in range(12)]
    api = serving(load, "id,title,brand,price,sales\n" + "".join(rows))

    anything, dell = api.ids(api.start()), api.ids(api.start(wanted=[api.attribute("Dell")]))

    assert anything == ["x11", "x10", *(f"o{n}" for n in range(11, 3, -1))]
    assert dell == [f"x{n}" for n in range(11, 1, -1)]


def test_what_counts_as_a_variant(load):
    rows = [
        "a1,Trail Tee - Red / L,Acme,Red,L,,,20",
        "a2,Trail tee (navy blue) S,Acme,Navy Blue,S,,In navy,20",
        "b1,Aspire 5 (i5/8GB/256GB),Acer,,,,,500",
        "b2,Aspire 5 (i7/16GB/1TB/GeForce,Acer,,,,,800",
        "c,Trail Tee,Borea,Red,L,,,20",
        "d,Rocky,,,,,,",
        "e,Rocky II,,,,,,",
        "f,Hamlet,,,,1948,,",
        "g,Hamlet,,,,1996,,",
        "h,Crash,,,,,Lives collide in Los Angeles,",
        "i,Crash,,,,,A producer survives an accident,",
        "j,Dune (1984),,,,,,",
        "k,Dune (2021),,,,,,",
    ]
    load(items="id,title,brand,colour,size,year,description,price\n" + "\n".join(rows))

    id_index, graph = structure.whole(Catalog.named("shop"))

    keys = dict(Item.objects.values_list("pk", "external_id"))
    found = {(keys[item][0], family) for item, family in zip(id_index.item_ids, graph.families, strict=True)}
    assert sorted(letter for letter, _ in found) == list("abcdefghijk")
    assert len({family for _, family in found}) == 11


def test_numbers_sent_to_the_api_reorder_a_running_model(load):
    api = serving(load, "id,title,brand\n" + "".join(f"n{n},Thing {n},{'AB'[n % 2]}x\n" for n in range(30)))

    api("POST", "catalogs/shop/items/", {"items": [{"id": f"n{n}", "numbers": {"sales": n * n}} for n in range(30)]})
    by_sales = api.ids(api.start(), 3)
    api("POST", "catalogs/shop/items/", {"items": [{"id": "n27", "numbers": {"boost": 1}}]})

    assert (by_sales, api.ids(api.start(), 3)) == (["n29", "n28", "n27"], ["n27", "n29", "n28"])
    assert not Facet.objects.filter(name__in=["sales", "boost"], asked=True).exists()


def test_a_low_rank_comes_first_until_an_admin_says_that_it_means_nothing(load, admin):
    api = serving(load, "id,title,Sales rank\n" + "".join(f"n{n},Thing {n},{n + 1}\n" for n in range(30)))
    by_rank, facet = api.ids(api.start(), 3), Facet.objects.get()

    form = {"question": facet.question, "prompt": facet.prompt, "limit": facet.limit, "merit": ""}
    admin.post(reverse("console:facet", args=["shop", facet.pk]), form)

    assert by_rank == ["n0", "n1", "n2"] != api.ids(api.start(), 3)
