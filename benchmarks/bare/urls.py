import json

from django.db import transaction
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from benchmarks.bare.models import Counter, Entry
from rfcr_site.urls import urlpatterns as site_patterns


@csrf_exempt
def bare(request: HttpRequest) -> JsonResponse:
    """One select, one insert and one update."""
    counter = Counter._default_manager.get(pk=1)
    with transaction.atomic():
        Entry(counter=counter, text=json.loads(request.body)["answer"]).save()
        counter.total += 1
        counter.save()
    return JsonResponse({"total": counter.total})


urlpatterns = [path("bare/", bare), *site_patterns]
