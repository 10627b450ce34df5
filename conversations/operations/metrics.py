"""Prometheus metrics: this machine's requests, and the whole site's jobs, workers and models."""

import os
import time
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from conversations.accounts.access import is_admin
from conversations.feeds.models import Source
from conversations.jobs.models import Job, Worker, presumed_dead_before
from conversations.operations.health import Handler
from conversations.training.models import ModelVersion

_REQUESTS = Histogram(
    "rfcr_request_seconds",
    "Time to answer a request",
    ["view", "status"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5),
    registry=None,
)


def measure_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        view = request.resolver_match.view_name if request.resolver_match else ""
        _REQUESTS.labels(view, response.status_code).observe(time.perf_counter() - started)
        return response

    return middleware


class _SiteCollector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        versions = ModelVersion.objects.order_by()
        alive = Worker.objects.filter(seen_at__gte=presumed_dead_before())
        trained = versions.filter(active=True).values_list("catalog__slug", "created_at")
        damaged = versions.filter(pruned=False).exclude(damage="")
        sources = Source.objects.select_related("catalog", "job")
        for name, meaning, labels, rows in (
            (
                "jobs",
                "Jobs",
                ["kind", "status"],
                Job.objects.order_by().values_list("kind", "status").annotate(Count("pk")),
            ),
            ("workers", "Live workers", ["queue"], alive.values_list("queue").annotate(Count("pk"))),
            (
                "damaged_models",
                "Unreadable model versions",
                ["catalog"],
                damaged.values_list("catalog__slug").annotate(Count("pk")),
            ),
            (
                "model_timestamp_seconds",
                "When the active model was trained",
                ["catalog"],
                ((slug, at.timestamp()) for slug, at in trained),
            ),
            (
                "source_timestamp_seconds",
                "When the catalogue last matched its feed; 0 for never",
                ["catalog"],
                ((one.catalog.slug, one.fresh_at.timestamp() if one.fresh_at else 0) for one in sources),
            ),
            (
                "source_failing",
                "1 if the last fetch failed or was held",
                ["catalog"],
                ((one.catalog.slug, int(bool(one.problem))) for one in sources),
            ),
        ):
            family = GaugeMetricFamily(f"rfcr_{name}", meaning, labels=labels)
            for *label_values, value in rows:
                family.add_metric(label_values, value)
            yield family


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.RFCR_METRICS_TOKEN
    if not (
        (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"))
        or is_admin(request)
    ):
        raise Http404
    registry = CollectorRegistry()
    registry.register(_SiteCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_REQUESTS)
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_LATEST)
