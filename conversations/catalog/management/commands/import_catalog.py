import shutil
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import nullcontext
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction

from conversations.catalog import lifecycle
from conversations.catalog.importing.fetching import fetched
from conversations.catalog.importing.options import ENCODINGS, FileKind, Options, Role
from conversations.catalog.importing.plan import ImportPlan
from conversations.catalog.importing.sources import BUNDLE, Sources
from conversations.catalog.importing.tables import write_bad_rows
from conversations.catalog.models import Catalog
from conversations.catalog.signals import imported_by_command
from conversations.catalog.tasks import IMPORT, bad_rows_file
from conversations.common.commands import SiteCommand, progress_bar
from conversations.common.errors import RefusedError
from conversations.common.files import local_path
from conversations.jobs import queue
from conversations.jobs.models import Job, Status


def column_and_role(text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if not column or role not in Role.values:
        raise ArgumentTypeError(f"write COLUMN=ROLE, where ROLE is one of {', '.join(Role.values)}")
    return column, role


def web_address(text: str) -> str:
    try:
        URLValidator(["http", "https"])(text)
    except ValidationError:
        raise ArgumentTypeError("write the whole address, such as https://shop.example") from None
    return text


def stand_in(slug: str, name: str | None) -> Catalog:
    """An empty catalogue that is not stored, and is refused for whatever a stored one would be."""
    with transaction.atomic():
        catalog = lifecycle.create(slug, name)
        transaction.set_rollback(True)
    catalog.pk = 0  # which no row has
    return catalog


def bad_row_lines(report: dict[str, Any]) -> list[str]:
    listed = report.get("bad_rows", [])
    unlisted = report.get("bad_row_count", 0) - len(listed)
    return [*listed, *([f"… and {unlisted:,} more. --bad-rows FILE writes them all."] if unlisted else [])]


def refusal(cause: str, report: dict[str, Any], options: Options) -> RefusedError:
    lines = bad_row_lines(report)
    if lines and not options.skip_bad_rows:
        lines.append("Mend them, or leave them out with --skip-bad-rows.")
    return RefusedError("\n".join([cause, *lines]))


class Command(SiteCommand):
    help = "Imports files into a catalogue, which is made if it is new. All of the import takes effect, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug")
        add("path", nargs="?", type=Path, help="a MovieLens zip or folder, a shop's export, or an export from RFCR")
        for kind in FileKind:
            add(f"--{kind}", type=Path, metavar="FILE", help=f"a CSV, TSV or xlsx file of {kind}")
            add(
                f"--{kind}-columns", metavar="A,B,…", help=f"the names of its columns, if the {kind} file has no header"
            )
        add("--from", dest="address", metavar="ADDRESS", help="fetch the items file from an http or https address")
        add("--map", type=column_and_role, action="append", default=[], metavar="COLUMN=ROLE", help="may be repeated")
        add("--name", help="the name that visitors see")
        add("--shop-url", type=web_address, help="the shop's address, for links to its products")
        add("--currency", help="written before prices, such as £")
        add("--encoding", choices=ENCODINGS, help="of text files that are not Unicode")
        add("--decimal", choices=["point", "comma"], help="for numbers such as 1.234 that could be read both ways")
        add("--dates", choices=["day-first", "month-first"], help="for dates such as 01/02/2024")
        add("--user", type=str.strip, metavar="NAME", help="whose ratings they are, if the file is one person's")
        add("--zero", choices=["rating", "unrated"], help="what a rating of 0 means")
        add("--skip-bad-rows", action="store_true", help="import the good rows instead of stopping")
        add("--bad-rows", type=Path, metavar="FILE", help="write every bad row to this CSV file")
        add("--same-titles", action="store_true", help="add new ids even if other items have their titles")
        add("--hide-missing", action="store_true", help="hide items that the items file lacks")
        add("--hide-sold-out", action="store_true", help="hide items that are out of stock")
        add("--dry-run", action="store_true", help="say what the import would do, and change nothing")
        add("--publish", action="store_true", help="open the catalogue to visitors afterwards")

    def handle(self, *args: Any, slug: str, address: str | None, **given: Any) -> None:
        if address and (given["path"] or given["items"]):
            raise RefusedError("Give the items either as a file or with --from, not both.")
        with fetched(address) if address else nullcontext(given["items"]) as items:
            self.import_files(slug, **given | {"items": items})

    def import_files(self, slug: str, **given: Any) -> None:
        named = {BUNDLE: given["path"]} | {kind.value: given[kind] for kind in FileKind}
        paths = {slot: path.resolve() for slot, path in named.items() if path}
        if not paths:
            raise RefusedError("Name something to import: a PATH, or --items, --attributes or --ratings.")
        if given["user"] and not given["ratings"]:
            raise RefusedError("--user says whose a ratings file is. Name that file with --ratings.")
        options = Options(
            roles={"": dict(given["map"])},
            headers={kind.value: names.split(",") for kind in FileKind if (names := given[f"{kind}_columns"])},
            **{option.name: given[option.name] for option in fields(Options) if given.get(option.name)},
        )
        existing = Catalog.objects.filter(slug=slug).first()
        if given["dry_run"]:
            self.try_out(existing or stand_in(slug, given["name"]), paths, options, given["bad_rows"])
            return
        catalog = existing or lifecycle.create(slug, given["name"])
        try:
            job = self.import_into(catalog, paths, options, given["bad_rows"])
        except BaseException:
            if not existing:
                lifecycle.delete(catalog)
            raise
        name = given["name"] or (not existing and job.details["exported_name"])
        catalog.change(**({"name": name[:100]} if name else {}), **({"published": True} if given["publish"] else {}))
        with progress_bar() as show:
            imported_by_command.send(Catalog, catalog=catalog, watcher=show)
        self.stdout.write(f"Next: train {slug}" + ("" if catalog.published else ", then publish it at /admin/"))

    def import_into(self, catalog: Catalog, paths: dict[str, Path], options: Options, bad_rows: Path | None) -> Job:
        arguments = {"catalog": catalog.pk, "paths": {slot: str(path) for slot, path in paths.items()}}
        with progress_bar() as show:
            job = queue.run_here(IMPORT, catalog.subject, show, options=asdict(options), **arguments)
        if bad_rows and job.details.get("bad_row_count"):
            shutil.copyfile(local_path(bad_rows_file(job)), bad_rows)
        if job.status != Status.DONE:
            raise refusal(job.error or "The import was cancelled.", job.details, options)
        self.show_report(job.details)
        return job

    def try_out(self, catalog: Catalog, paths: dict[str, Path], options: Options, bad_rows: Path | None) -> None:
        sources = Sources(paths, options, catalog)
        self.show_mapping(sources)
        plan = ImportPlan.of(catalog, sources, options)
        report = plan.report()
        if bad_rows and report["bad_row_count"]:
            with bad_rows.open("wb") as file:
                write_bad_rows(file, plan.batch.bad_rows())
        try:
            plan.check()
        except RefusedError as error:
            raise refusal(str(error), report, options) from error
        self.stdout.write("\nThis was a dry run, so nothing was changed. The import would report:")
        self.show_report(report)

    def show_report(self, report: dict[str, Any]) -> None:
        for kind in ("items", "ratings"):
            counts = ", ".join(f"{report[kind][name]:,} {name}" for name in ("added", "changed", "unchanged"))
            self.stdout.write(f"{kind.capitalize()}: {counts}")
        self.stdout.write(f"Hidden items: {report['hidden']:,}\nSkipped rows: {report['bad_row_count']:,}")
        for line in (*bad_row_lines(report), *report["notes"]):
            self.stdout.write(line)

    def show_mapping(self, sources: Sources) -> None:
        for reading in sources.readings:
            self.stdout.write(f"{reading.table.name}: {reading.format or reading.slot}")
            for column in reading.mapping.columns if reading.mapping else ():
                self.stdout.write(f"  {column.name}={column.role}" + (f" ({column.reason})" if column.reason else ""))
