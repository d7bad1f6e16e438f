"""`git provenance hook NAME [ARGUMENTS]`, for the launcher only. Once it has started, it always exits 0."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from git_provenance.cli import report
from git_provenance.committing import handover
from git_provenance.git.repository import Repo, decode
from git_provenance.integrations.git_hooks import commit_hooks
from git_provenance.recording.pipeline import Recorder
from git_provenance.store import drafts, standby
from git_provenance.store.notes import Waiting


def main(args: list[str]) -> int:
    # The launcher hides standard error, so that a broken install prints no traceback, and passes it as 3.
    with suppress(OSError):
        os.dup2(3, 2)
        os.close(3)
    name = "".join(args[1:2])
    call_off = None
    if name == "prepare-commit-msg" and os.environ.get("GIT_EDITOR") == ":" and standby.is_worthwhile():
        call_off = handover.offer(lambda: _reporting("post-commit", []))
    repo = _reporting(name, args[2:])
    if call_off and not (repo and drafts.any_waiting(repo)):
        call_off()
    return 0


def _reporting(name: str, args: list[str]) -> Repo | None:
    """Runs a hook, and says what went wrong."""
    capture = None
    try:
        capture = Recorder(Repo.discover())
        _run(capture, name, args)
    except KeyboardInterrupt:
        return None
    except Waiting as error:
        report.warn(str(error))
    except Exception as error:
        report.warn(f"{report.describe(error)} {_way_forward(name)}")
    report.warn(*capture.warnings if capture else ())
    return capture.repo if capture else None


def _run(capture: Recorder, name: str, args: list[str]) -> None:
    if name in commit_hooks.HOOKS:
        commit_hooks.run(capture, name, args)
    elif name == "agent":
        from git_provenance.integrations.agent_hooks import events

        sys.stdout.write(events.run(capture, decode(sys.stdin.buffer.read())))
    elif name == "post-rewrite":
        from git_provenance.recording.finishing import catch_up
        from git_provenance.recording.rewrites.after_rebase import after_rebase

        catch_up(capture, None)  # a record is completed before it is copied
        after_rebase(capture.repo, decode(sys.stdin.buffer.read()))
    else:
        from git_provenance.integrations.git_hooks import pre_push

        for message in pre_push.run(capture.repo, name, args, decode(sys.stdin.buffer.read())):
            report.say(message)


def _way_forward(name: str) -> str:
    if name in commit_hooks.HOOKS:
        return "No record was stored; `git provenance attach SESSION` adds it later."
    again = {"post-rewrite": "carry", "agent": "checkpoint"}.get(name, "sync")
    return f"`git provenance {again}` tries again."
