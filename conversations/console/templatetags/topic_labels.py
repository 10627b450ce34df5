from typing import Any

from django import template

from conversations.catalog import topics
from conversations.catalog.models import Catalog, Listing

register = template.Library()


@register.inclusion_tag("console/_item_topics.html", takes_context=True)
def topic_labels(context: template.Context, catalog: Catalog, listing: Listing) -> dict[str, Any]:
    """Whether the item has each topic, and who says so."""
    marks = {mark.attribute_id: mark for mark in listing.item.marks.all()}
    rows = []
    for topic in topics.in_use(catalog):
        has, mark = topic.attribute_id in listing.attributes, marks.get(topic.attribute_id)
        is_filed = mark.in_file if mark else has
        source = "owner" if mark and mark.corrected is not None else "file" if is_filed else "inference"
        rows.append((topic, has, source))
    return {"catalog": catalog, "listing": listing, "rows": rows, "csrf_token": context.get("csrf_token")}
