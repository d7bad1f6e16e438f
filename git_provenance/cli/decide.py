"""`decide`."""

from __future__ import annotations

import os
import re
from pathlib import Path

import click

from git_provenance import agents
from git_provenance.cli import report
from git_provenance.core.errors import UsageError
from git_provenance.core.evidence_gate import QUESTIONS
from git_provenance.core.shipped_files import read_shipped
from git_provenance.core.text import count, one_line
from git_provenance.git.repository import Repo
from git_provenance.git.settings_file import load_settings
from git_provenance.matching import session_loader
from git_provenance.matching.session_secrets import scrubber_for_typed_text
from git_provenance.store import decisions
from git_provenance.store.decisions import Decision

_LONGEST = 1000


def _print_skill(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(read_shipped("skill/SKILL.md"), nl=False)
        ctx.exit()


@click.command(short_help="Declare a decision, or the goal, for the next commit's record.")
@click.argument("text", required=False)
@click.option("--goal", metavar="GOAL", help="What the next commit is for, in a sentence. The latest one counts.")
@click.option("--because", metavar="REASON", default="", help="Why it was chosen.")
@click.option(
    "--rejected", metavar="ALTERNATIVE", multiple=True, help="What was not chosen, and why not; may be repeated."
)
@click.option(
    "--answers",
    type=click.Choice(list(QUESTIONS)),
    multiple=True,
    metavar="QUESTION",
    help=f"The gate's question that TEXT answers: {', '.join(name for name in QUESTIONS if name != 'tests')}.",
)
@click.option("--supersedes", metavar="WORDS", help="Some words of the earlier decision that this replaces.")
@click.option("--clear", is_flag=True, help="Drop the decisions and the goal that are pending.")
@click.option(
    "--skill",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_skill,
    help="Print a SKILL.md that teaches agents to use this command.",
)
def decide(
    text: str | None,
    goal: str | None,
    because: str,
    rejected: tuple[str, ...],
    answers: tuple[str, ...],
    supersedes: str | None,
    clear: bool,
) -> None:
    """Declare a decision or a goal. It lands in the record of the next commit on this branch; `preview` lists it."""
    repo = Repo.discover().with_work_tree()
    if "tests" in answers:
        raise UsageError("only evidence answers `tests`: run them with `git provenance run -- COMMAND`.")
    if goal is not None and not goal.strip():
        raise UsageError("give the goal in words. `git provenance decide --clear` drops one that is pending.")
    needs_text = text is not None or because or rejected or answers or supersedes or not (clear or goal)
    if needs_text and not (text or "").strip():
        raise UsageError('give the decision in words: git provenance decide "Keep it in memory" --because "…"')
    if max(map(len, (text or "", because, *rejected))) > _LONGEST:
        raise UsageError(f"that is more than {_LONGEST} characters. A reviewer wants a sentence or two per decision.")
    check_goal(repo, goal or "")
    if clear:
        dropped = decisions.of_work_tree(repo)
        for file in decisions.files_of(repo, dropped):
            Path(file).unlink(missing_ok=True)
        report.say(f"dropped {_describe(dropped, 'pending decision')}")
    if text or goal:
        decision = _scrubbed_decision(repo, text or "", because, rejected, answers, goal or "")
        decision.supersedes = _superseded_reasons(repo, supersedes) if supersedes else []
        decisions.add(repo, decision)
        report.say(f"{_describe(decisions.pending(repo), 'decision')} will go with the next commit")


def check_goal(repo: Repo, goal: str) -> None:
    if len(goal) > _LONGEST:
        raise UsageError(f"that is more than {_LONGEST} characters. A reviewer wants the goal in a sentence.")
    if goal and "intent" not in load_settings(repo).layers:
        raise UsageError("no goal is recorded here: `layers` in .provenance.yml leaves out `intent`.")


def _describe(pending: list[Decision], noun: str) -> str:
    number = sum(bool(decision.text) for decision in pending)
    if not decisions.stated_goal(pending):
        return count(number, noun)
    return f"the goal and {count(number, noun)}" if number else "the goal"


def _superseded_reasons(repo: Repo, words: str) -> list[str]:
    """The reasons that have these words, with what was rejected in favour of them."""
    # On demand: this is much to load, and only one option needs it.
    from git_provenance.handoff import brief, resume_sources

    facts = brief.assemble(repo, resume_sources.gather_sources(repo))
    reasons = [each.reason for each in (*facts.decisions, *facts.constraints)] if facts else []
    if not (texts := [reason["text"] for reason in reasons if words.casefold() in reason.get("text", "").casefold()]):
        raise UsageError("no decision on this branch has those words. `git provenance resume` lists the decisions.")
    return texts + [reason["text"] for reason in reasons if reason.get("instead") in texts]


def _scrubbed_decision(
    repo: Repo, text: str, because: str, rejected: tuple[str, ...], answers: tuple[str, ...], goal: str
) -> Decision:
    # What a session has seen may be a secret here too, though nothing in these words marks it.
    running = session_loader.running_sessions(repo, [])
    scrub = scrubber_for_typed_text(repo).text
    if because.strip():
        text = f"{text.strip().rstrip('.')}, because {re.sub(r'(?i)^because ', '', because.strip())}"
    for words in (text, goal, *rejected):
        scrub(words)  # so that a secret in one is known in the others
    by = "agent" if running or any(map(os.environ.get, agents.SHELL_VARIABLES)) else "user"
    others = [one_line(scrub(words)) for words in rejected if words.strip()]
    session = running[0].id if running else ""
    return Decision(one_line(scrub(text)), others, list(answers), by, session, goal=one_line(scrub(goal)))
