"""Password resets, against a real SMTP server on loopback."""

import asyncio
import re
import threading

import pytest
from aiosmtpd.controller import Controller
from django.core.cache import caches

from benchmarks.services import free_port
from tests.live.steps import until

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("member")]

WARNING = "An email could not be sent"


class Postbox:
    def __init__(self):
        self.links, self.refuses, self.awake = [], False, threading.Event()
        self.awake.set()

    async def handle_DATA(self, server, session, envelope):
        await asyncio.to_thread(self.awake.wait, 60)
        self.links += re.findall(r"/account/reset/\S+", envelope.content.decode())
        return f"554 Spam: {self.links[-1]}" if self.refuses else "250 OK"


@pytest.fixture
def postbox(settings):
    server = Controller(Postbox(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    server.start()
    settings.RFCR_SENDS_MAIL, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", server.port
    settings.EMAIL_BACKEND = "conversations.operations.mail.BackgroundBackend"
    settings.RFCR_MAIL_CARRIER = "django.core.mail.backends.smtp.EmailBackend"
    yield server.handler
    server.handler.awake.set()
    server.stop()
    caches["shared"].clear()


def ask_for_a_link(client):
    assert client.post("/account/reset/", {"email": "member@example.com"}).status_code == 302


def test_the_visitor_is_answered_while_the_server_hangs(postbox, client):
    postbox.awake.clear()

    ask_for_a_link(client)

    assert postbox.links == []
    postbox.awake.set()
    assert "Choose a new password" in client.get(until(lambda: postbox.links)[0], follow=True).text


def test_the_admin_learns_of_a_server_that_never_answers(postbox, client, admin, settings):
    settings.EMAIL_TIMEOUT = 0.2
    postbox.awake.clear()

    ask_for_a_link(client)

    assert until(lambda: "timed out" in admin.get("/admin/").text)


def test_the_admin_learns_of_a_refusal_but_not_the_link(postbox, client, admin, caplog):
    postbox.refuses = True
    ask_for_a_link(client)

    page = until(lambda: WARNING in (text := admin.get("/admin/").text) and text)
    token = postbox.links[0].split("/")[-2]
    assert ("554" in page, "554" in caplog.text, token in page + caplog.text) == (True, True, False)

    postbox.refuses = False
    ask_for_a_link(client)
    assert until(lambda: WARNING not in admin.get("/admin/").text)
