"""A shop on loopback that publishes a feed, well or badly."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

SECRET = "s3cret"


def product(number, **changes):
    fields = {"id": f"p{number}", "title": f"Boot {number}", "availability": "in_stock", "price": f"{20 + number} USD"}
    return fields | {"brand": f"Maker {number % 3}", "color": ("red", "blue")[number % 2]} | changes


def xml(products):
    items = ("".join(f"<g:{name}>{text}</g:{name}>" for name, text in fields.items()) for fields in products)
    channel = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{channel}</channel></rss>'.encode()


def boots(count=10, **changes):
    """`changes` are by id."""
    return xml(product(number, **changes.get(f"p{number}", {})) for number in range(count))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        body, status, headers, hangs = self.server.replies.get(self.path, self.server.replies[""])
        self.send_response(status)
        for name, value in ({"Content-Length": len(body) + hangs} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        if hangs:
            self.server.closing.wait(30)

    def log_message(self, *args):
        pass


class Shop(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests, self.closing = {}, [], Event()
        self.address = f"http://127.0.0.1:{self.server_port}/{SECRET}/feed?key={SECRET}"
        self.publish(boots())

    def publish(self, body, status=200, headers=None, hangs=False, path=""):
        self.replies[path] = body, status, headers or {}, hangs


@contextmanager
def open_shop(tls=None):
    with Shop() as shop:
        if tls:
            shop.socket = tls.wrap_socket(shop.socket, server_side=True)
        Thread(target=shop.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield shop
        finally:
            shop.closing.set()
            shop.shutdown()


# What `publish` is given, and what the admin is told.
FAULTS = {
    "empty": ({"body": b""}, "sent an empty file"),
    "truncated": ({"body": boots()[:900], "headers": {"Content-Length": len(boots())}}, "reply that was cut short"),
    "hanging": ({"body": boots(), "hangs": True}, "did not send the file within"),
    "html": ({"body": b"<!DOCTYPE html>\n<html><body>Sign in</body></html>"}, "sent a web page"),
}
