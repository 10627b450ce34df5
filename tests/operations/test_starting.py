import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command, get_commands

from conversations.operations.management.commands import health
from rfcr_site import cli

ROOT = Path(cli.__file__).parents[1]
SLOW_TO_IMPORT = {"torch", "pandas", "plotly", "celery", "clevercsv", "httpx", "scipy.optimize", "scipy.special"}


def test_light_commands_import_nothing_heavy():
    program = """
import sys, django
from django.core.management import get_commands, load_command_class
from django.db.migrations.loader import MigrationLoader
django.setup()
MigrationLoader(None)
for name in ("serve", "worker", "beat", "health", "create_api_key", "email_key", "backup"):
    load_command_class(get_commands()[name], name)
print(*sys.modules)
"""
    program = f"import os; os.environ['DJANGO_SETTINGS_MODULE'] = 'rfcr_site.settings'{program}"
    imported = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)

    assert not SLOW_TO_IMPORT.intersection(imported.stdout.split())


def test_the_help_names_every_command_of_ours(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["rfcr", "--help"])
    cli.main()

    ours = {name for name, app in get_commands().items() if app.startswith("conversations.")}
    assert "train" in ours
    assert ours <= set(re.findall(r"\w+", capsys.readouterr().out))


def test_health_alone_names_each_process_that_is_down(db, monkeypatch):
    monkeypatch.setattr(health, "is_healthy", lambda host, port: True)

    with pytest.raises(CommandError, match=r"^The worker gives no sign of life. The beat gives no sign of life.$"):
        call_command("health")
