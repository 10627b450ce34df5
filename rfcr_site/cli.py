import io
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    """The `rfcr` command and manage.py. With no command, it serves."""
    _accept_any_text()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rfcr_site.settings")
    program, *arguments = sys.argv
    if not arguments or arguments[0].split("=")[0] in ("--host", "--port"):
        arguments.insert(0, "serve")
    if arguments[0] in ("test", "bench"):
        sys.exit(f"{arguments[0]} needs a checkout of the source. There, use: ./run {arguments[0]}")
    execute_from_command_line([program, *arguments])


def _accept_any_text() -> None:
    """Titles, arguments and file names may have any letters, whatever the locale allows."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # Python chooses its encodings only as it starts.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
