"""Every address, as everyone, held to the access table in docs/conversations.md."""

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils.http import urlsafe_base64_encode

from conversations.accounts.models import ApiKey, User
from conversations.catalog import lifecycle, logos, topics
from conversations.catalog.models import Attribute, Facet, Item
from conversations.console.models import Upload
from conversations.dialogue import starting
from conversations.dialogue.recent import forget_conversations
from conversations.dialogue.requests import Request
from conversations.dialogue.views.access import frame_url
from conversations.dialogue.views.results import sharing_address
from conversations.experiments import arms
from conversations.experiments.models import Arm
from conversations.experiments.plan import Plan
from conversations.experiments.tasks import queue_evaluation
from conversations.feeds.models import Source
from conversations.jobs.models import Job
from conversations.serving.served import forget_served_models
from tests.shop import ITEMS

ADMINS = {"admin"}
ANALYSTS = {"analyst", *ADMINS}
MEMBERS = {"member", "owner", *ANALYSTS}
EVERYONE = {"guest", "key", "other key", *MEMBERS}
OWNER = {"owner"}  # the member whose conversation and profile the addresses name
TALK = ("show", "answer", "list", "react", "revisit", "follow", "wish", "change-wish", "more", "compare")

ACCESS = {
    **dict.fromkeys(
        ["home", "start", "shared", "logo", "embed", "api:schema", "api:docs", *(f"frame:{name}" for name in TALK)],
        EVERYONE,
    ),
    **dict.fromkeys(["sign-in", "sign-out", "sign-up", "request-reset", "confirm-reset"], EVERYONE),
    **dict.fromkeys(["account", "export-account", "delete-account", "change-password", "change-email"], MEMBERS),
    **dict.fromkeys(["own-ratings", "own-history", *(f"talk:{name}" for name in TALK)], OWNER),
    "bring-history": MEMBERS,
    "dashboard:conversation": OWNER | ANALYSTS,
    **{
        f"dashboard:{name}": ANALYSTS
        for name in (
            *("home", "overview", "questions", "conversations", "why-not", "experiments", "experiment"),
            *("evaluations", "evaluation", "sweep", "compare", "cancel-evaluation", "learned", "requests"),
        )
    },
    **dict.fromkeys(["dashboard:adopt-split", "dashboard:correct", "dashboard:end-experiment", "metrics"], ADMINS),
    **{
        f"console:{name}": ADMINS
        for name in (
            *("home", "new-catalog", "catalog", "publish", "settings", "export", "delete", "keys", "revoke-key"),
            *("imports", "preview", "import", "bad-rows", "items", "new-item", "item", "hide-item"),
            *("facets", "facet", "attributes", "attribute", "allow-asking", "delete-facet", "restore-facet"),
            "merge-facet",
            *("source", "fetch-source", "stop-source", "accept-import"),
            *("training", "retrain", "training-settings", "activate", "cancel"),
            *("finder", "look", "cards", "ask-facet", "trial", *(f"in-trial:{name}" for name in TALK)),
            *("new-own-question", "own-question", "move-own-question", "delete-own-question"),
            *("topics", "add-topics", "mark-topic", "rename-topic", "remove-topic"),
            *("people", "new-person", "person", "delete-person"),
        )
    },
    **{
        f"api:{name}": {"key"}
        for name in (
            *("conversations", "conversation", "answers", "past-answer", "list", "recommendations", "feedback"),
            *("wishes", "wish"),
            *("exclusions", "attributes", "items", "item", "ratings", "user", "training-jobs", "training-job"),
        )
    },
    "api:unknown": set(),
}
POSTS_ONLY_FOR = {"dashboard:experiments": ADMINS}


def routes(patterns=None, namespace="", converters=()):
    """Each address's name, and the names of its parameters."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = [*converters, *pattern.pattern.converters]
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, namespace + f"{pattern.namespace}:" * bool(pattern.namespace), own)
        else:
            yield f"{namespace}{pattern.name}", own


@pytest.fixture
def world(catalog, load, member, analyst, admin, settings):
    """Everyone's client, and a function from a route to a real address."""
    settings.RFCR_SENDS_MAIL = True
    catalog.change(embed_origins=["https://shop.example"])
    logos.replace(catalog, b"a picture")
    load("--skip-bad-rows", ratings="user,item\nu0,p1\nu0,nope\n")
    catalog.refresh_from_db()
    user, version = User.objects.create_user("owner"), catalog.versions.get()
    dialogue = starting.start(catalog, person=user.visitor, visitor=user.visitor)
    trial = starting.start(catalog, visitor=admin.user.visitor, origin="trial")
    for one in (dialogue, trial):
        one.answer(1, "yes")
        one.wish(Request(wanted=[Attribute.objects.first().pk]))
    clients = {"guest": Client(), "owner": Client(), "member": member, "analyst": analyst, "admin": admin}
    clients["owner"].force_login(user)
    for name, own in (("key", catalog), ("other key", lifecycle.create("other"))):
        clients[name] = Client(headers={"Authorization": f"Api-Key {ApiKey.issue(own)}"})

    item, imported, trained = (
        Item.objects.first(),
        *(Job.objects.filter(kind=kind).first() for kind in ("import", "train")),
    )
    Source.objects.create(catalog=catalog, address="http://127.0.0.1/feed")
    experiment = arms.begin(catalog, "A/A", [Arm(strategy="rfcr", version=version, share=1) for _ in range(2)])
    keys = {
        "person": user,
        "evaluation|split": queue_evaluation(catalog, Plan(["rfcr"], [1])),
        "experiment": experiment,
        "key": catalog.api_keys.get(),
        "preview": Upload.store(catalog, {"bundle": SimpleUploadedFile("items.csv", ITEMS.encode())}),
        "import|bad-rows|cancel": imported,
        "item": item,
        "own-question": catalog.own_questions.create(text="Where to?"),
        "topic": topics.add(catalog, "light"),
        "facet": Facet.objects.first(),
        "attribute|asking": Attribute.objects.first(),
    }

    def address(name, parameters):
        values = {"slug": "shop", "number": 1, "turn": 1, "wish": 1, "user": "u0", "conversation_id": dialogue.id}
        values["pk"] = next((row.pk for ends, row in keys.items() if name.endswith(tuple(ends.split("|")))), None)
        values["id"] = trained.pk if "job" in name else dialogue.id
        values["item"] = item.external_id if name.startswith("api") else item.pk
        values["uidb64"] = urlsafe_base64_encode(str(user.pk).encode())
        values["token"] = (
            default_token_generator.make_token(user)
            if "reset" in name
            else frame_url(dialogue.id, "shop").split("/")[3]
        )
        if "in-trial" in name:
            values["conversation_id"] = trial.id
        if name == "shared":
            return sharing_address(catalog, [item.pk])
        return reverse(name, kwargs={parameter: values[parameter] for parameter in parameters})

    return clients, address


def is_let_in(client, method, address):
    """None if the address does not take the method. Whatever the request changes is undone."""
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    with transaction.atomic():
        response = client.generic(method, address)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    forget_conversations()
    forget_served_models()
    sent_to_sign_in = response.status_code == 302 and "/sign-in/?next=" in response.url
    return None if response.status_code == 405 else not (response.status_code in (401, 403, 404) or sent_to_sign_in)


def test_every_address_has_an_entry():
    assert {name for name, _ in routes()} == set(ACCESS)


def test_everyone_is_held_to_the_table(world):
    clients, address = world
    wrong = []
    for name, parameters in routes():
        for method in ("GET", "POST", "PUT", "DELETE") if name.startswith("api") else ("GET", "POST"):
            outcomes = {who: is_let_in(client, method, address(name, parameters)) for who, client in clients.items()}
            allowed = POSTS_ONLY_FOR.get(name, ACCESS[name]) if method == "POST" else ACCESS[name]
            expected = set() if None in outcomes.values() else allowed
            if (let_in := {who for who, outcome in outcomes.items() if outcome}) != expected:
                wrong.append((method, name, let_in ^ expected))

    assert wrong == []


def test_an_unpublished_catalogue_is_for_staff_and_its_keys(world, catalog):
    clients, address = world
    catalog.change(published=False)
    expected = {"start": ANALYSTS, "embed": set(), "frame:show": set(), "talk:show": set()}
    expected |= {"dashboard:conversation": ANALYSTS, "api:conversation": {"key"}}

    for name, parameters in routes():
        if name in expected:
            assert {
                who for who, client in clients.items() if is_let_in(client, "GET", address(name, parameters))
            } == expected[name], name
    assert "Shop" not in clients["guest"].get("/").text
