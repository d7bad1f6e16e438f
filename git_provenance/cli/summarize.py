"""`--summarize`, which runs once the plain record is safely stored."""

from __future__ import annotations

import sys
from collections.abc import Iterable

import click

from git_provenance.cli import report
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Reason, without_empty
from git_provenance.core.record_with_slice import RecordWithSlice
from git_provenance.git import settings_file
from git_provenance.git.repository import Repo
from git_provenance.layers.reasoning import best_reasons
from git_provenance.recording.summarizer import Summariser
from git_provenance.store.notes import Store

option = click.option("--summarize", is_flag=True, help="Add reasons from the model in provenance.summarizer.")


def add_summaries(repo: Repo, summariser: Summariser, commit: str, captured: Iterable[RecordWithSlice]) -> None:
    for each in captured:
        try:
            if "reasoning" in settings_file.load_settings(repo).layers and (
                items := _accepted_reasons(summariser, each)
            ):
                [record] = (r for r in Store(repo).read(commit).records if r["id"] == each.record["id"])
                kept = [reason for reason in record.get("reasoning", []) if reason.get("how") != "summarised"]
                reasons = best_reasons(without_empty(items) + kept)
                Store(repo).write(commit, [record | {"revision": record["revision"] + 1, "reasoning": reasons}])
        except (ProvenanceError, OSError) as error:
            report.warn(f"{report.describe(error)} The record is stored without a summary.")
        except (click.Abort, KeyboardInterrupt):
            return


def _accepted_reasons(summariser: Summariser, captured: RecordWithSlice) -> list[Reason]:
    hint = ""
    while captured.rows and captured.scrub:
        items = summariser.reasons(captured.rows, captured.scrub, hint)
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return items
        for item in items:
            click.echo(f"  {item['kind']}: {item['text']}", err=True)
        choice = click.prompt(
            "[a]ccept, [r]etry with a hint or [d]ecline",
            type=click.Choice("ard"),
            default="a",
            show_choices=False,
            err=True,
        )
        if choice != "r":
            return items if choice == "a" else []
        hint = click.prompt("Hint", default="", show_default=False, err=True)
    return []
