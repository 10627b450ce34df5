from django.urls import URLPattern, URLResolver, include, path

from conversations.console.views import (
    catalogs,
    finder,
    imports,
    items,
    merging,
    own_questions,
    people,
    questions,
    training,
    trial,
)
from conversations.dialogue.urls import conversation_urls

app_name = "console"

_catalog: list[URLPattern | URLResolver] = [
    path("", catalogs.overview, name="catalog"),
    path("publish/", catalogs.publish, name="publish"),
    path("settings/", catalogs.edit_settings, name="settings"),
    path("export/", catalogs.export, name="export"),
    path("delete/", catalogs.delete, name="delete"),
    path("keys/", catalogs.keys, name="keys"),
    path("keys/<int:pk>/revoke/", catalogs.revoke_key, name="revoke-key"),
    path("imports/", imports.upload, name="imports"),
    path("imports/<uuid:pk>/", imports.preview, name="preview"),
    path("imports/<int:pk>/", imports.report, name="import"),
    path("imports/<int:pk>/bad-rows/", imports.bad_rows, name="bad-rows"),
    path("finder/", finder.show, name="finder"),
    path("finder/cards/", finder.choose_shown, name="cards"),
    path("finder/facets/<int:pk>/", finder.ask, name="ask-facet"),
    path("finder/questions/new/", own_questions.edit, name="new-own-question"),
    path("finder/questions/<int:pk>/", own_questions.edit, name="own-question"),
    path("finder/questions/<int:pk>/move/", own_questions.move, name="move-own-question"),
    path("finder/questions/<int:pk>/delete/", own_questions.delete, name="delete-own-question"),
    path("finder/trial/", trial.begin, name="trial"),
    path("finder/trial/<uuid:conversation_id>/", include((conversation_urls(trial.let_in), "in-trial"))),
    path("items/", items.search, name="items"),
    path("items/new/", items.edit, name="new-item"),
    path("items/<int:pk>/", items.edit, name="item"),
    path("items/<int:pk>/hide/", items.withhold, name="hide-item"),
    path("questions/", questions.facets, name="facets"),
    path("questions/<int:pk>/", questions.edit_facet, name="facet"),
    path("questions/<int:pk>/merge/", merging.merge, name="merge-facet"),
    path("questions/<int:pk>/delete/", questions.delete_facet, name="delete-facet"),
    path("questions/<int:pk>/restore/", questions.restore_facet, name="restore-facet"),
    path("questions/attributes/", questions.attributes, name="attributes"),
    path("questions/attributes/<int:pk>/", questions.edit_attribute, name="attribute"),
    path("questions/attributes/<int:pk>/ask/", questions.allow_asking, name="allow-asking"),
    path("training/", training.overview, name="training"),
    path("training/start/", training.retrain, name="retrain"),
    path("training/settings/", training.edit_settings, name="training-settings"),
    path("training/versions/<int:number>/activate/", training.activate, name="activate"),
    path("jobs/<int:pk>/cancel/", training.cancel, name="cancel"),
]

urlpatterns = [
    path("", catalogs.home, name="home"),
    path("new/", imports.new_catalog, name="new-catalog"),
    path("catalogs/<slug:slug>/", include(_catalog)),
    path("people/", people.search, name="people"),
    path("people/new/", people.edit, name="new-person"),
    path("people/<int:pk>/", people.edit, name="person"),
    path("people/<int:pk>/delete/", people.delete, name="delete-person"),
]
