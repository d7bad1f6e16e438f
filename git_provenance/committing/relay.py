"""Runs `git commit` and answers its hooks from this process, whether or not any hooks are installed.

Only git knows what `-a`, paths or an editor will produce, and it tells only its hooks. So for this one
command, git's hooks are small scripts that run the repository's own hook and then call back over a pipe.
A transcript that came through a pipe thus stays in memory, and is read once.
"""

from __future__ import annotations

import os
import shlex
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.signals import child_takes_signals, interruptible
from git_provenance.core.state_access import make_folder
from git_provenance.core.state_registry import RELAY_SCRIPTS
from git_provenance.core.system import Child, shell_status
from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode

HOOKS = ("prepare-commit-msg", "commit-msg", "post-commit")
_ANSWERS, _CALLS = 8, 9  # the highest descriptors that every sh can name
_FIELDS = 5
# No answer means that we were killed, and then git stops too, as it would if it had been run directly.
_CALL_BACK = """\
if true 2>/dev/null >&9 <&8; then
    (printf '%s\\0' {name} "$GIT_INDEX_FILE" "$GIT_EDITOR" "$1" "$2" >&9 && read -r answer <&8 && [ "$answer" = go ]) \\
        2>/dev/null || {otherwise}
fi"""


class HookCall(NamedTuple):
    name: str
    index_file: str
    editor: str
    message_file: str
    source: str


def run_commit(
    repo: Repo, args: Sequence[str], answer: Callable[[HookCall], bool], stdin: IO[bytes] | None, *, gated: bool
) -> int:
    """Returns git's exit status. `answer` returns False to stop the commit.

    If there is nowhere to put the scripts, git commits without calling back, unless the commit is `gated`.
    """
    given = {0: stdin.fileno()} if stdin else {}
    with child_takes_signals(), _temporary_hooks(repo) as folder:
        if folder:
            settings = ["-c", f"core.hooksPath={folder}", *_settings_for_configured_hooks(repo)]
            return _run_and_answer(["git", *settings, "commit", *args], given, answer)
        if gated:
            raise ProvenanceError(
                f"not committed: the gate needs to write and run a script in {repo.state} or in $TMPDIR. "
                "Make room in one of them, or leave out --gate."
            )
        return commit_without_record(args, stdin)


def commit_without_record(args: Sequence[str], stdin: IO[bytes] | None = None) -> int:
    """Runs a `git commit` that installed hooks leave alone too. Returns its exit status."""
    with child_takes_signals():
        git = Child(["git", "commit", *args], {**os.environ, "PROVENANCE": "0"}, {0: stdin.fileno()} if stdin else {})
        return shell_status(git.wait())


def _run_and_answer(command: list[str], given: Mapping[int, int], answer: Callable[[HookCall], bool]) -> int:
    (calls, calling), (answers, answering), status = os.pipe(), os.pipe(), []
    with ExitStack() as stack:
        for descriptor in (calls, calling, answers, answering):
            stack.callback(os.close, descriptor)
        git = Child(command, os.environ, {**given, _CALLS: calling, _ANSWERS: answers})

        def hang_up() -> None:  # a daemon that git starts may hold the pipe open for ever
            status.append(shell_status(git.wait()))
            os.write(calling, b"\0" * _FIELDS)

        threading.Thread(target=hang_up, daemon=True).start()
        for call in _read_calls(calls):
            go_on = False
            if call.name == "post-commit":  # the commit exists, so Ctrl-C comes too late
                go_on = answer(call)
            else:
                with suppress(KeyboardInterrupt), interruptible():
                    go_on = answer(call)
            os.write(answering, b"go\n" if go_on else b"stop\n")
    return status[0]


def _read_calls(pipe: int) -> Iterator[HookCall]:
    """The calls that git's hooks make, up to one without a name, which says that git has ended."""
    received = b""
    while True:
        while received.count(0) < _FIELDS:
            received += os.read(pipe, 65536)
        *fields, received = received.split(b"\0", _FIELDS)
        if not fields[0]:
            return
        yield HookCall(*map(os.fsdecode, fields))


@contextmanager
def _temporary_hooks(repo: Repo) -> Iterator[Path | None]:
    """A folder of hooks, in ours or else in $TMPDIR. None if both are full, read-only or mounted noexec."""
    real = repo.hooks_dir()
    found = real.iterdir() if real and real.is_dir() else ()
    own = {hook.name: hook for hook in found if "." not in hook.name and hook.is_file() and os.access(hook, os.X_OK)}
    scripts = {name: _script_for(name, own.get(name)) for name in {*HOOKS, *own}}
    with suppress(OSError):
        make_folder(repo.state, repo.state)
    for place in (repo.state, Path(os.environ.get("TMPDIR") or "/tmp").absolute()):
        folder = place / RELAY_SCRIPTS.path.replace("*", os.urandom(8).hex())
        try:
            if _write_scripts(folder, scripts):
                yield folder
                return
        finally:
            _remove_folder(folder)
    yield None


def _write_scripts(folder: Path, scripts: Mapping[str, str]) -> bool:
    try:
        folder.mkdir(0o700)
        for name, script in scripts.items():
            (folder / name).write_bytes(encode(script))
            (folder / name).chmod(0o700)
    except OSError:
        return False
    return os.access(folder / HOOKS[0], os.X_OK)  # git asks the same, and would skip the repository's hooks too


def _remove_folder(folder: Path) -> None:
    with suppress(OSError):
        for script in folder.iterdir():
            script.unlink()
        folder.rmdir()


def _restoring_command() -> str:
    """The repository's hooks must not see our core.hooksPath, or a git that they start would call us back."""
    settings = os.environ.get("GIT_CONFIG_PARAMETERS")
    return f"GIT_CONFIG_PARAMETERS={shlex.quote(settings)}" if settings else "unset GIT_CONFIG_PARAMETERS"


def _settings_for_configured_hooks(repo: Repo) -> Iterator[str]:
    """Git itself runs the hooks that its config names, before our scripts. They too get the user's settings back."""
    for key, command in repo.config.items():
        if key.startswith("hook.") and key.endswith(".command") and "=" not in key:  # -c cannot spell such a key
            yield from ("-c", f"{key}={_restoring_command()}; exec 8<&- 9>&-; {command}")


def _script_for(name: str, own: Path | None) -> str:
    # This tells hooks/launcher, if the repository's hook calls it, that we are doing its work.
    wrapped = f"PROVENANCE_WRAPPED={name} " if name in ("prepare-commit-msg", "commit-msg") else ""
    theirs = [f'{wrapped}{shlex.quote(str(own))} "$@" 8<&- 9>&- || exit'] if own else []
    ours = [_CALL_BACK.format(name=name, otherwise=":" if name == "post-commit" else "exit 1")] if name in HOOKS else []
    # Our trailers go in last, and the record is there before a post-commit hook pushes.
    lines = ours + theirs if name == "post-commit" else theirs + ours
    return "\n".join(["#!/bin/sh", _restoring_command(), *lines, "exit 0", ""])
