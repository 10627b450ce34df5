import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    """The `rfcr` command and manage.py. With no command, it serves."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rfcr_site.settings")
    program, *arguments = sys.argv
    if not arguments or arguments[0].split("=")[0] in ("--host", "--port"):
        arguments.insert(0, "serve")
    if arguments[0] in ("test", "bench"):
        sys.exit(f"{arguments[0]} needs a checkout of the source. There, use: ./run {arguments[0]}")
    execute_from_command_line([program, *arguments])
