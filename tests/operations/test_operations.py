import logging
import os
import subprocess
import sys
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from conversations.accounts.models import new_visitor
from conversations.catalog.models import Profile, Rating
from conversations.common import rates
from conversations.dialogue.models import Conversation
from conversations.operations.tasks import expire_old_data
from rfcr_site.logs import RedactingFormatter
from tests.shop import begin, command, listed_items


def test_the_deployment_check_is_clean_behind_an_https_proxy():
    check = [sys.executable, "-m", "rfcr_site", "check", "--deploy", "--fail-level=WARNING"]

    done = subprocess.run(check, env=os.environ | {"RFCR_HTTPS": "true"}, capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (0, "")


def test_behind_a_proxy_only_its_own_word_on_the_address_counts(rf, settings):
    settings.RFCR_PROXIES = 1

    assert rates.client_address(rf.get("/", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.2"})) == "192.0.2.2"


def test_health_answers_under_any_host_name_and_pages_have_a_policy(client, db):
    assert client.get("/healthz", headers={"Host": "a-probe"}).status_code == 200
    assert "default-src 'self'" in client.get("/")["Content-Security-Policy"]


def test_metrics_need_the_token(catalog, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.RFCR_METRICS_TOKEN = "sesame"
    client.get("/")

    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 404
    text = client.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    assert 'rfcr_jobs{kind="train",status="done"} 1.0' in text
    assert 'rfcr_request_seconds_count{status="200",view="home"}' in text


def test_logs_hold_no_secrets(catalog):
    key = command("create_api_key", "shop").strip()
    message = f"/embed/talk/sec:ret/answer/ /account/reset/MQ/sec-ret/ ?after=secret redis://:secret@host {key}"

    logged = RedactingFormatter().format(logging.makeLogRecord({"msg": message}))

    assert (
        logged == "/embed/talk/[hidden]/answer/ /account/reset/[hidden] ?after=[hidden] redis://[hidden]@host [hidden]"
    )


def test_a_database_that_is_away_gets_a_clear_503(api, client):
    conversation, url = api.start(), begin(client)

    def fail(*arguments):
        raise OperationalError("connection refused")

    with connection.execute_wrapper(fail):
        assert api.answer(conversation, 503, answer="yes")["error"]["code"] == "unavailable"
        assert "Nothing is lost" in client.get(url).text


@pytest.mark.parametrize(("days", "expired"), [(89, False), (91, True)])
def test_old_guest_conversations_expire(api, member, analyst, days, expired):
    guest = Client()
    url = begin(guest)
    guest.post(f"{url}react/", {"item": listed_items(guest, url)[0], "reaction": "like"})
    api.start()
    kept = {begin(member).split("/")[2], api.start(user="u0")["id"]}
    assert analyst.get("/dashboard/catalogs/shop/").context["started"] == 4
    Conversation.objects.update(updated_at=timezone.now() - timedelta(days))

    expire_old_data()

    assert (set(map(str, Conversation.objects.values_list("pk", flat=True))) == kept) == expired
    assert (Profile.objects.count(), Rating.objects.count()) == (27 - expired, 193)
    assert analyst.get("/dashboard/catalogs/shop/").context["started"] == 4


def test_a_user_whom_the_api_names_is_no_guest_whatever_the_name(api):
    conversation = api.start(user="visitor-42")
    Conversation.objects.update(updated_at=timezone.now() - timedelta(91))

    expire_old_data()

    assert api.read(conversation)["id"] == conversation["id"]


def test_guests_from_before_sources_were_recorded_are_still_guests(catalog):
    guest = Profile.objects.create(catalog=catalog, external_id=new_visitor())
    Profile.objects.create(catalog=catalog, external_id="visitor-42")

    import_module("conversations.operations.migrations.0001_mark_earlier_guests").mark_guests(apps, None)

    assert list(Profile.objects.exclude(source="")) == [guest]
