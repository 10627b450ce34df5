from select import select

from benchmarks.site import Client, temporary_site


def test_the_client_reconnects_when_the_server_has_closed_its_idle_connection():
    with temporary_site(GRANIAN_HTTP1_HEADER_READ_TIMEOUT="300") as site:
        site.run("migrate")
        site.serve(processes=1)
        client = Client(site)
        client.send("GET", "/healthz")
        closed, _, _ = select([client.connection.sock], [], [], 30)

        assert closed
        assert client.send("GET", "/healthz")[0].status == 200
