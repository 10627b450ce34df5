"""A catalogue is deleted while a command works on it."""

import pytest
from django.core.management import CommandError

from conversations.catalog import lifecycle
from conversations.catalog.models import Catalog
from conversations.jobs.attempt import Attempt
from tests.shop import ITEMS, train


@pytest.fixture
def delete_at(monkeypatch):
    def arrange(step):
        report = Attempt.report

        def report_and_delete(attempt, progress, note):
            report(attempt, progress, note)
            if note.startswith(step):
                lifecycle.delete(Catalog.named("shop"))

        monkeypatch.setattr(Attempt, "report", report_and_delete)

    return arrange


@pytest.mark.parametrize("step", ["Reading", "Storing"])
def test_an_import_says_so_in_one_line(load, delete_at, caplog, step):
    delete_at(step)

    with pytest.raises(CommandError, match=r"^The catalogue was deleted while its import job ran\.$"):
        load(items=ITEMS)

    assert (caplog.text, Catalog.objects.count()) == ("", 0)


@pytest.mark.parametrize("step", ["Training", "Checking", "Saving"])
def test_a_training_says_so_in_one_line_and_leaves_no_file(catalog, delete_at, caplog, settings, step):
    delete_at(step)

    with pytest.raises(CommandError, match=r"^The catalogue was deleted while its train job ran\.$"):
        train("shop")

    assert (caplog.text, list(settings.MEDIA_ROOT.rglob("*.safetensors"))) == ("", [])
