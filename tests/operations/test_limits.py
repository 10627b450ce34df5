"""Files past a limit are refused by a process that has little memory and little time."""

import resource
import subprocess
import zipfile

import openpyxl
import pytest

from benchmarks.site import temporary_site

pytestmark = pytest.mark.xdist_group("limits")

MEMORY_BYTES, CPU_SECONDS = 900 * 2**20, 30


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(2**30 + 1)


def zip_bomb(member, megabytes):
    def make(path):
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(member, "w") as file,
        ):
            file.writelines([bytes(2**20)] * megabytes)

    return make


def stray_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "oops"
    book.save(path)


def text(*parts):
    return lambda path: path.write_bytes(b"".join(part * times for part, times in parts))


CASES = {
    "big.csv": (huge_file, "larger than 1 GB"),
    "bomb.zip": (zip_bomb("movies.csv", 1025), "larger than 1 GB"),
    "bomb.xlsx": (zip_bomb("xl/worksheets/sheet1.xml", 501), "unpacks to over 500 MB"),
    "stray.xlsx": (stray_cell, "1,048,576 rows by 16,384 columns"),
    "rows.csv": (text((b"id,title\n", 1), (b"1\n", 41_000_000)), "more than 40,000,000 rows"),
    "line.csv": (text((b"id,title\n", 1), (b",", 100_000_000)), "a line longer than 8 MB"),
    "cell.csv": (text((b"id,title\n1,", 1), (b"x", 5_000_000)), "longer than 131,072 characters"),
    "tags.csv": (text((b"id,title,tag\n1,a,", 1), (b"t|", 60_000)), "more than 5,000 attributes"),
}


@pytest.fixture(scope="module")
def site():
    with temporary_site() as site:
        yield site


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_refused_within_the_caps(site, tmp_path, name):
    make, cause = CASES[name]
    make(tmp_path / name)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command = site.command("import_catalog", "big", tmp_path / name)
    done = subprocess.run(command, env=site.environment, preexec_fn=cap, capture_output=True, text=True)
    (tmp_path / name).unlink()

    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(("who", "length", "limit"), [("admin", 2**30 + 1, "1,024 MB"), ("member", 2**24, "10 MB")])
@pytest.mark.slow
def test_an_upload_is_refused_by_its_declared_size(request, who, length, limit):
    response = request.getfixturevalue(who).post("/admin/new/", {"name": "x"}, CONTENT_LENGTH=str(length))

    assert (response.status_code, limit in response.text) == (413, True)
