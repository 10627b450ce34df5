"""The last release, from this repository's history, as the reference for what has been made faster since."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import unpack_archive
from tempfile import TemporaryDirectory

from benchmarks.datasets import MissingDataError
from benchmarks.site import ROOT, Site, temporary_site

RELEASE, COMMIT = "0.1.0", "c3ddd51"


@contextmanager
def released_site() -> Iterator[Site]:
    """It runs with the libraries that are installed now."""
    with TemporaryDirectory(prefix="rfcr-release-") as folder:
        archive = Path(folder, "code.zip")
        if subprocess.run(["git", "-C", ROOT, "archive", "--output", archive, COMMIT], capture_output=True).returncode:
            raise MissingDataError(f"It needs release {RELEASE}, which is commit {COMMIT} in a full clone.")
        unpack_archive(archive, folder)
        with temporary_site(PYTHONPATH=folder) as site:
            yield site
