"""Fetches a file from an address that an admin gave. An address may hold a secret, so messages name only its host."""

import asyncio
import gzip
import re
import socket
import ssl
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from django.conf import settings

from conversations.catalog import limits
from conversations.common.addresses import is_public
from conversations.common.errors import RefusedError, TooLargeError

FILE_NAME = "feed"
_WEB_PAGE = re.compile(rb"<(!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_GZIP = b"\x1f\x8b"


def parsed(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    raise RefusedError("Only a whole http:// or https:// address can be fetched.")


@contextmanager
def fetched(address: str) -> Iterator[Path]:
    """The whole file, unpacked, for as long as the block lasts."""
    url = parsed(address)
    with TemporaryDirectory(prefix="rfcr-feed-") as folder:
        path = Path(folder, FILE_NAME)
        try:
            asyncio.run(asyncio.wait_for(_download(url, path), settings.RFCR_FETCH_SECONDS))
        except TimeoutError:
            late = f"did not send the file within {settings.RFCR_FETCH_SECONDS:g} seconds"
            raise RefusedError(f"{url.host} {late}.") from None
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
            raise RefusedError(f"{url.host} {_in_plain_words(error)}.") from None
        for _ in ("as sent", "as published"):
            _unpack(path)
        start = _start_of(path)
        if not start.strip():
            raise RefusedError(f"{url.host} sent an empty file.")
        if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and _WEB_PAGE.search(start.partition(b"<item")[0]):
            raise RefusedError(f"{url.host} sent a web page, not a feed or a table. It may want a sign-in.")
        yield path


async def _download(url: httpx.URL, path: Path) -> None:
    for _ in range(limits.REDIRECTS + 1):
        async with _get(url) as response:
            if response.has_redirect_location:
                url = _redirected(url, response.headers["Location"])
                continue
            if response.status_code != httpx.codes.OK:
                status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
                raise RefusedError(f"{url.host} answered {status}.")
            _check_size(int(response.headers.get("Content-Length", 0)))
            with path.open("wb") as file:
                async for chunk in response.aiter_raw():
                    _check_size(file.tell() + len(chunk))
                    file.write(chunk)
            return
    raise RefusedError(f"The address redirects more than {limits.REDIRECTS} times.")


def _redirected(url: httpx.URL, location: str) -> httpx.URL:
    target = parsed(str(url.join(location)))
    if (url.scheme, target.scheme) == ("https", "http"):
        raise RefusedError(f"{url.host} redirects from https to http, which is not followed.")
    return target


@asynccontextmanager
async def _get(url: httpx.URL) -> AsyncIterator[httpx.Response]:
    """Connects to the very addresses that were checked, since a second look-up could give others.

    The bare transport is used because a client would log the address, and would go through the environment's proxy.
    """
    headers = {"Host": url.netloc.decode(), "Accept": "*/*", "Accept-Encoding": "gzip", "User-Agent": "RFCR"}
    timeout = httpx.Timeout(None, connect=limits.CONNECT_SECONDS)
    extensions = {"sni_hostname": url.raw_host.decode(), "timeout": timeout.as_dict()}
    addresses = await _checked_addresses(url)
    async with httpx.AsyncHTTPTransport() as transport:
        for address in addresses:
            request = httpx.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
            if url.userinfo:
                request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
            try:
                response = await transport.handle_async_request(request)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == addresses[-1]:
                    raise
        try:
            yield response
        finally:
            await response.aclose()


async def _checked_addresses(url: httpx.URL) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise RefusedError(f"No server called {url.host} was found.") from None
    addresses = list(dict.fromkeys(str(place[0]) for *_, place in found))
    if not (settings.RFCR_FETCH_PRIVATE or all(map(is_public, addresses))):
        raise RefusedError(f"{url.host} is a private address. The operator can allow those with RFCR_FETCH_PRIVATE.")
    return addresses


def _in_plain_words(error: Exception) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "has a certificate that can't be trusted"
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return "could not be reached"
    return "sent a reply that was cut short or garbled"


def _unpack(path: Path) -> None:
    if not _start_of(path).startswith(_GZIP):
        return
    packed = path.replace(path.with_suffix(".gz"))
    try:
        with gzip.open(packed) as source, path.open("wb") as file:
            while chunk := source.read(2**20):
                _check_size(file.tell() + len(chunk))
                file.write(chunk)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise RefusedError("The file was cut short or damaged, and can't be unpacked.") from None


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1000)


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise TooLargeError(f"The file is larger than {limits.FILE_BYTES // 2**30} GB.")
