"""Bodies that come in chunks, with no declared length, as Node's `write` and then `end` send them."""

import json
from urllib.parse import urlencode

import pytest

from benchmarks.site import Client

pytestmark = pytest.mark.xdist_group("site")

START = "/api/v1/catalogs/sample/conversations/"


def post_in_chunks(client, path, body, content_type, **headers):
    headers |= {"Content-Type": content_type, "Cookie": "; ".join(map("=".join, client.cookies.items()))}
    size = len(body) // 3 + 1
    client.connection.request("POST", path, (body[at : at + size] for at in range(0, len(body), size)), headers)
    response = client.connection.getresponse()
    return response, response.read()


def test_the_api_reads_them_up_to_its_limit(site):
    key = {"Authorization": f"Api-Key {site.run('create_api_key', 'sample')}"}

    def start(body):
        response, content = post_in_chunks(Client(site), START, body, "application/json", **key)
        return response.status, json.loads(content)

    status, conversation = start(b'{"questions": 0}')
    assert (status, conversation["turn"]["kind"]) == (201, "list")
    assert start(b'{"questions": 0}'.rjust(10 * 2**20))[1]["turn"]["kind"] == "list"
    assert start(b'{"questions": 0}'.rjust(10 * 2**20 + 1))[0] == 413
    assert start(b"")[0] == 201


def test_forms_and_uploads_read_them(site):
    client = Client(site)
    client.send("GET", "/account/sign-in/")
    fields = {"username": "admin", "password": site.password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    signed_in, _ = post_in_chunks(
        client, "/account/sign-in/", urlencode(fields).encode(), "application/x-www-form-urlencoded"
    )
    assert signed_in.status == 302
    client.cookies |= dict(
        cookie.split(";")[0].strip().split("=") for cookie in signed_in.headers.get_all("Set-Cookie")
    )

    parts = {
        'name="csrfmiddlewaretoken"': client.cookies["csrftoken"],
        'name="padding"; filename="past-the-usual-limit"': "x" * 11 * 2**20,
        'name="bundle"; filename="kites.csv"': "id,title,wingspan\n1,Delta,wide\n2,Box,narrow\n",
    }
    body = "".join(
        f"--edge\r\nContent-Disposition: form-data; {name}\r\n\r\n{text}\r\n" for name, text in parts.items()
    )
    uploaded, _ = post_in_chunks(
        client, "/admin/catalogs/sample/imports/", f"{body}--edge--\r\n".encode(), "multipart/form-data; boundary=edge"
    )

    assert uploaded.status == 302
    assert b"wingspan" in client.send("GET", uploaded.headers["Location"])[1]
