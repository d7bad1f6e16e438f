"""`resume` and `checkpoint`."""

from __future__ import annotations

from pathlib import Path

import click

from git_provenance.cli import output, report
from git_provenance.cli.session_argument import sessions_named
from git_provenance.core.record import session_ids
from git_provenance.core.text import one_line
from git_provenance.git.repository import Repo
from git_provenance.handoff import brief, handoff_files, resume_sources
from git_provenance.views import brief_text as view
from git_provenance.views.handoff_layouts import LAYOUTS


@click.command(short_help="Print a brief from which the next session can go on.")
@click.argument("session", required=False)
@click.option(
    "--budget",
    type=click.IntRange(50),
    default=view.BUDGET,
    show_default=True,
    metavar="TOKENS",
    help="The most to print.",
)
@click.option("--write", "layout", type=click.Choice(list(LAYOUTS)), help="Write it to files instead.")
@output.format_option("text", "json")
def resume(session: str | None, budget: int, layout: str | None, form: str) -> None:
    """Say where the work on this branch stands: the next step, the goal, decisions, checks and drift.

    It describes the latest session that did work here, or SESSION, and names the others. In a subfolder it
    prefers a session that worked there.
    """
    repo = Repo.discover().with_work_tree()
    if layout:  # the files may be committed
        _remove_late_secrets(repo, resume_sources.gather_sources(repo))
    if session:
        found = resume_sources.gather_for_name(repo, session, lambda: sessions_named(repo, [session])[0])
    else:
        found = resume_sources.gather_sources(repo, directory=None if layout else Path.cwd())
    facts = brief.assemble(repo, found)
    if form == "json" and not layout:
        output.print_json({"branch": found.branch, "brief": facts and facts.as_json()})
    elif facts is None:
        click.echo(one_line(f"Nothing to hand over on branch {found.branch}."))
    elif layout:
        for name, content in LAYOUTS[layout](facts, handoff_files.session_folder(repo, facts.session)).items():
            handoff_files.write_block(repo, name, content)
            report.say(f"wrote {name}")
    else:
        click.echo(view.as_text(facts, budget), nl=False)


def _remove_late_secrets(repo: Repo, sources: resume_sources.Sources) -> None:
    from git_provenance.recording.late_secret_search import remove_late_secrets  # on demand: it loads the scrubber

    recorded = session_ids(record for _, records in sources.commits for record in records)
    remove_late_secrets(repo, recorded | {state["session"] for state in sources.states if state.get("session")})


@click.command(short_help="Save where a session's work stands, without a commit.")
@click.argument("session", required=False)
@click.option("--next", "step", metavar="TEXT", help="The next step.")
@click.option("--blocker", "blockers", metavar="TEXT", multiple=True, help="What is in the way; may be repeated.")
@click.option("--trap", "traps", metavar="TEXT", multiple=True, help="What looks right and is not; may be repeated.")
@click.option(
    "--assume", "assumptions", metavar="TEXT", multiple=True, help="What was taken on trust; may be repeated."
)
@click.option("--share/--no-share", default=None, help="Whether `push` and `sync` publish it.")
def checkpoint(session: str | None, step: str | None, share: bool | None, **lists: tuple[str, ...]) -> None:
    """Save a session's plan, todos, decisions, checks and the names of its uncommitted files, for `resume`.

    SESSION defaults to the one that runs this, or else the latest. Each has one checkpoint on a branch. An option
    replaces what was said with it before, and an empty TEXT takes that back.
    """
    # This loads all that makes a record, which `resume` can often do without.
    from git_provenance.handoff.checkpoint_saver import TypedRemarks, save_checkpoint

    repo = Repo.discover().with_work_tree()
    named = sessions_named(repo, [session])[0] if session else None
    saved = save_checkpoint(repo, named, TypedRemarks(step, **lists), share=share)
    who = f"{saved['agent']['name']} {saved['session'][:8]}" if saved.get("session") else "your work"
    publishing = "; it will be published with the records" if saved["shared"] else ""
    report.say(one_line(f"saved where {who} stands on {saved['branch']}{publishing}"))
