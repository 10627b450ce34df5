from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api.serializers import StrictSerializer
from conversations.api.views.base import KeyView
from conversations.jobs import queue
from conversations.jobs.models import Job
from conversations.training.tasks import TRAIN, queue_training

tagged = extend_schema(tags=["training"])


class TrainingSerializer(StrictSerializer):
    force = s.BooleanField(default=False, help_text="Activate the result even if it is clearly worse.")


class JobSerializer(s.ModelSerializer[Job]):
    version = s.IntegerField(source="details.version", allow_null=True, help_text="The model version that it made.")
    held_back = s.CharField(
        source="details.held_back", allow_null=True, allow_blank=True, help_text="Why that isn't active."
    )
    worker_running = s.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            "id",
            "status",
            "progress",
            "note",
            "error",
            "created_at",
            "finished_at",
            "version",
            "held_back",
            "worker_running",
        ]

    def get_worker_running(self, job: Job) -> bool:
        return queue.has_worker(TRAIN)


@tagged
class TrainingJobs(KeyView):
    @extend_schema(summary="Retrain", request=TrainingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """If a training is already under way, that one is returned."""
        job, _ = queue_training(self.catalog(), **self.body(TrainingSerializer))
        return Response(JobSerializer(job).data, 202)


@tagged
class TrainingJob(KeyView):
    @extend_schema(summary="Watch a training", responses=JobSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        queue.recover()
        return Response(JobSerializer(self._job()).data)

    @extend_schema(summary="Cancel a training", responses={202: JobSerializer})
    def delete(self, request: Request, **_: Any) -> Response:
        queue.cancel(self._job())
        return Response(JobSerializer(self._job()).data, 202)

    def _job(self) -> Job:
        return get_object_or_404(Job, kind=TRAIN.name, subject=self.catalog().subject, pk=self.kwargs["id"])
