from django.urls import include, path, re_path, register_converter
from django.urls.converters import PathConverter
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from conversations.api.errors import unknown_call
from conversations.api.views import conversations, items, jobs, ratings

app_name = "api"


class ExternalIdConverter(PathConverter):
    regex = r"[\s\S]+"  # an id may hold any character, and `path` stops at a line break


register_converter(ExternalIdConverter, "external_id")

_conversation = [
    path("answers/", conversations.Answers.as_view(), name="answers"),
    path("", conversations.Detail.as_view(), name="conversation"),
    path("answers/<int:turn>/", conversations.PastAnswer.as_view(), name="past-answer"),
    path("wishes/", conversations.Wishes.as_view(), name="wishes"),
    path("wishes/<int:wish>/", conversations.OneWish.as_view(), name="wish"),
    path("list/", conversations.ShowList.as_view(), name="list"),
    path("recommendations/", conversations.Recommendations.as_view(), name="recommendations"),
    path("feedback/", conversations.Feedback.as_view(), name="feedback"),
    path("exclusions/", conversations.Exclusions.as_view(), name="exclusions"),
]
_catalog = [
    path("conversations/", conversations.Conversations.as_view(), name="conversations"),
    path("attributes/", conversations.Attributes.as_view(), name="attributes"),
    path("items/", items.Items.as_view(), name="items"),
    path("items/<external_id:item>/", items.Item.as_view(), name="item"),
    path("ratings/", ratings.Ratings.as_view(), name="ratings"),
    path("users/<external_id:user>/", ratings.User.as_view(), name="user"),
    path("training-jobs/", jobs.TrainingJobs.as_view(), name="training-jobs"),
    path("training-jobs/<int:id>/", jobs.TrainingJob.as_view(), name="training-job"),
]

urlpatterns = [
    path("v1/conversations/<uuid:id>/", include(_conversation)),
    path("v1/catalogs/<slug:slug>/", include(_catalog)),
    re_path("^v1/", unknown_call, name="unknown"),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
]
