"""`resume` and `checkpoint`."""

from __future__ import annotations

import os
import re
from dataclasses import asdict

import click

from git_provenance import agents
from git_provenance.cli import output, report
from git_provenance.cli.session_argument import sessions_named
from git_provenance.core import clock
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import without_empty
from git_provenance.core.session import Session, format_time
from git_provenance.core.text import decode_file, one_line, shorten
from git_provenance.git.repository import Repo
from git_provenance.handoff import brief, checkpoints, handoff_files, sources
from git_provenance.handoff.brief import Brief
from git_provenance.handoff.checkpoints import Checkpoint, Remarks
from git_provenance.matching import session_loader
from git_provenance.matching.session_secrets import scrubber_for_typed_text
from git_provenance.views import brief as view
from git_provenance.views.handoff_layouts import LAYOUTS

_REMARK = 500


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

    It describes the latest session that did work here, or SESSION, and names the others.
    """
    repo = Repo.discover().with_work_tree()
    found = sources.gather(repo)
    if session:
        named = [each for each in found.states if each.get("session", "").startswith(session)]
        if len(named) == 1:  # a shared checkpoint's transcript need not be here
            found.states.sort(key=lambda each: each is not named[0])
            found.chosen = True
        else:
            found = sources.gather(repo, sessions_named(repo, [session])[0])
    facts = brief.assemble(repo, found)
    report.warn(*found.warnings)
    if form == "json" and not layout:
        output.print_json({"branch": found.branch, "brief": facts and _as_json(facts)})
    elif facts is None:
        click.echo(one_line(f"Nothing to hand over on branch {found.branch}."))
    elif layout:
        for name, content in LAYOUTS[layout](facts, _session_folder(repo, facts)).items():
            handoff_files.write_block(repo, name, content)
            report.say(f"wrote {name}")
    else:
        click.echo(view.as_text(facts, budget), nl=False)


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
    from git_provenance.handoff import session_state

    repo = Repo.discover().with_work_tree()
    chosen = _chosen(repo, session)
    name = chosen.id if chosen else checkpoints.this_clone(repo)
    saved = checkpoints.of_branch(repo, checkpoints.branch_of(repo))
    old = next((each for each in saved if checkpoints.owner_of(each) == name), None)
    if not (chosen or old or step or any(lists.values())):
        raise UsageError("no session has worked here. Name one, or say what is next with --next.")
    new = (
        sources.refreshed(session_state.SessionState(repo, chosen), old)
        if chosen
        else (old or Checkpoint()) | session_state.empty(repo) | {"clone": name}
    )
    scrub = scrubber_for_typed_text(repo, [chosen] if chosen else []).text
    remarks: Remarks = new.get("remarks", {})
    new["at"] = format_time(clock.now())
    if step is not None:
        remarks |= {"next": shorten(one_line(scrub(step)), _REMARK), "next_at": new["at"] if step else ""}
    for key, texts in lists.items():
        if texts:
            remarks[key] = [shorten(one_line(scrub(text)), _REMARK) for text in texts if text.strip()]  # type: ignore[literal-required]
    new |= {"remarks": remarks, "shared": new.get("shared", False) if share is None else share}
    new.setdefault("uncommitted", [] if chosen else list(new.get("work_tree", {})))
    checkpoints.save(repo, without_empty(new))
    who = f"{chosen.agent} {name[:8]}" if chosen else "your work"
    report.say(
        one_line(f"saved where {who} stands on {new['branch']}" + ("; `sync` will publish it" if new["shared"] else ""))
    )


def _chosen(repo: Repo, name: str | None) -> Session | None:
    if name:
        return sessions_named(repo, [name])[0]
    if running := agents.in_environment(os.environ):
        return session_loader.read(repo, running[0])
    latest = next((each.get("session") for each in sources.gather(repo).states), None)
    try:
        return sessions_named(repo, [latest])[0] if latest else None
    except ProvenanceError:  # someone else's, shared with us
        return None


def _as_json(facts: Brief) -> dict[str, object]:
    dated = {
        key: [{**each.reason, "date": each.date} for each in getattr(facts, key)]
        for key in ("decisions", "constraints")
    }
    return asdict(facts) | dated


def _session_folder(repo: Repo, facts: Brief) -> str:
    """The one that this session already has, if any."""
    for path in sorted(repo.top.glob("session/*/handoff.md")):
        if facts.session and path.is_file() and facts.session in decode_file(path.read_bytes()).replace("\\", ""):
            return f"session/{path.parent.name}"
    return "session/" + re.sub(r"\D", "-", format_time(clock.now())[:19])
