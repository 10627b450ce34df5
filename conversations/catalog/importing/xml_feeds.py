"""Reads an RSS or Atom product feed as a table, in which a product's "line" is its place in the feed."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from conversations.catalog import limits
from conversations.catalog.importing.tables import SNIFFED_CHARACTERS, Row, Table
from conversations.common.errors import RefusedError, TooLargeError

_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(<!--.*?-->\s*)?<(\?xml|rss|feed)\b", re.DOTALL)
_GOOGLE = re.compile(r"\{https?://base\.google\.com/ns/1\.0/?}")
_SYNONYMS = {"summary": "description"}
DEEPEST = 20


def is_xml(content: bytes) -> bool:
    return bool(_START.match(content[:SNIFFED_CHARACTERS].replace(b"\0", b"")))  # as UTF-16 has


def read_feed(name: str, content: bytes, wanted: Sequence[str], most_rows: int | None = None) -> Table:
    """It has those of the `wanted` columns that any product has."""
    found = set[str]()

    def rows() -> Iterator[Row]:
        for place, product in enumerate(islice(_products(name, content), most_rows or limits.ROWS), 1):
            cells = _cells(product)
            found.update(cells)
            yield place, [cells.get(column, "") for column in wanted]

    try:
        table = Table(name).fill(wanted, rows())
    except DefusedXmlException:
        raise RefusedError(f"{name} declares XML entities, which are not read. Publish it without them.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise RefusedError(f"{name} is cut short or is not well-formed XML ({error}).") from None
    if "id" not in found:
        raise RefusedError(
            f"{name} is XML, HTML or JSON, but neither a table nor a Google Merchant feed with products."
        )
    table.drop(set(wanted) - found)
    return table


def _products(name: str, content: bytes) -> Iterator[Element]:
    """Each is dropped from the tree once it is read."""
    parents: list[Element] = []
    for event, element in iterparse(io.BytesIO(content.lstrip()), ("start", "end")):
        if event == "start":
            parents.append(element)
            if len(parents) > DEEPEST:
                raise TooLargeError(f"{name} has elements nested more than {DEEPEST} deep.")
            continue
        parents.pop()
        if 0 < len(parents) <= 2 and element.tag.rpartition("}")[2] in ("item", "entry"):
            if any(_GOOGLE.match(child.tag) for child in element):
                yield element
            parents[-1].remove(element)


def _cells(product: Element) -> dict[str, str]:
    """Google's own elements come before those of RSS and Atom, and the first of a name before its repeats."""
    cells: dict[str, str] = {}
    for child in sorted(product, key=lambda child: not _GOOGLE.match(child.tag)):
        name = child.tag.rpartition("}")[2]
        name = _SYNONYMS.get(name, name)
        if not cells.get(name) and child.get("rel", "alternate") == "alternate":
            cells[name] = "".join(child.itertext()).strip() or child.get("href", "")
    return cells
