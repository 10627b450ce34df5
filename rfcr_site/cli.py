import io
import os
import sys

# Django's own list buries these among fifty others, and has to load the whole site first.
USAGE = """\
With no command, RFCR sets the site up if it is new, and runs it until Ctrl-C. It takes --host and --port.

Catalogues
  import_catalog SLUG FILE   Import items or ratings, and make the catalogue if it is new
  train SLUG                 Train a new model version
  evaluate SLUG              Measure its strategies with simulated people
  export_catalog SLUG FILE   Write it to a zip that import_catalog reads
  create_api_key SLUG        Print a new key for the API
  load_sample                Add the two sample catalogues

The site
  serve, worker, beat        Run all of it, a worker alone, or the scheduler alone
  health                     Say whether those are alive
  backup FILE, restore FILE  Write everything to one zip, or fill a new site from it
  changepassword NAME        Set someone's password
  email_key                  Print the key with which customers' emails are hashed
  check --deploy             Check the settings before going public

In a checkout, through ./run
  test, bench                Run the lint, types and tests, or the benchmarks

Add --help to a command for its options. `help --commands` also lists Django's.\
"""


def main() -> None:
    """The `rfcr` command and manage.py. With no command, it serves."""
    _accept_any_text()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rfcr_site.settings")
    program, *arguments = sys.argv
    if arguments in (["--help"], ["-h"], ["help"]):
        print(USAGE)
        return
    if not arguments or arguments[0].split("=")[0] in ("--host", "--port"):
        arguments.insert(0, "serve")
    if arguments[0] in ("test", "bench"):
        sys.exit(f"{arguments[0]} needs a checkout of the source. There, use: ./run {arguments[0]}")
    from django.core.management import execute_from_command_line

    execute_from_command_line([program, *arguments])


def _accept_any_text() -> None:
    """Titles, arguments and file names may have any letters, whatever the locale allows."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # Python chooses its encodings only as it starts.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
