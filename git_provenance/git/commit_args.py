"""Reads a `git commit` command line: our own, a hook's parent's, or one in a transcript."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_GLOBAL_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")
_SHORT_WITH_VALUE = "mFcCtU"
_SHORT_WITH_ATTACHED_VALUE = "Su"
_LONG_WITH_VALUE = (
    "--message",
    "--file",
    "--author",
    "--date",
    "--reedit-message",
    "--reuse-message",
    "--fixup",
    "--squash",
    "--trailer",
    "--template",
    "--cleanup",
    "--pathspec-from-file",
    "--unified",
    "--inter-hunk-context",
)


class GitCall(NamedTuple):
    subcommand: str
    args: list[str]
    directory: str  # from -C


@dataclass
class CommitArgs:
    amend: bool = False
    no_verify: bool = False
    dry_run: bool = False
    edit: bool | None = None  # as -e, --no-edit, -C and --fixup say
    quiet: bool = False
    cleanup: str = ""
    messages: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # what -F and --pathspec-from-file name
    options: list[int] = field(default_factory=list)  # which arguments are options, not values or paths

    @property
    def opens_editor(self) -> bool:
        return not (self.messages or self.files) if self.edit is None else self.edit


def git_call(words: Sequence[str]) -> GitCall | None:
    """The subcommand that these words run. `git provenance commit` counts as `git commit`."""
    program = posixpath.basename(words[0]) if words else ""
    if program not in ("git", "git-provenance"):
        return None
    rest, folders, remaining = [], [], iter(words[1:])
    for word in remaining:
        if not word.startswith("-"):
            rest = [word, *remaining]
        elif word in _GLOBAL_WITH_VALUE:
            value = next(remaining, "")
            folders += [value] if word == "-C" else []
    rest = ["provenance", *rest] if program == "git-provenance" else rest
    if rest[:2] in (["provenance", "commit"], ["provenance", "amend"]):
        rest = ["commit", *(["--amend"] if rest[1] == "amend" else []), *rest[2:]]
    return GitCall(rest[0], rest[1:], posixpath.join("", *folders)) if rest else None


def parse(args: Sequence[str]) -> CommitArgs:
    parsed, pending = CommitArgs(), ""
    for index, arg in enumerate(args):
        if pending:
            _take_value(parsed, pending, arg)
            pending = ""
        elif arg == "--":
            break
        elif arg.startswith("-") and arg != "-":
            parsed.options.append(index)
            pending = _long(parsed, arg) if arg.startswith("--") else _short(parsed, arg)
    return parsed


def _long(parsed: CommitArgs, arg: str) -> str:
    """Returns the option's full name if the next argument is its value. Git accepts any unique prefix."""
    name, has_value, value = arg.partition("=")

    def means(full: str, shortest: int) -> bool:
        return len(name) >= shortest and full.startswith(name)

    if means("--amend", 4) or means("--no-amend", 7):
        parsed.amend = not name.startswith("--no")
    elif means("--no-verify", 9) or means("--verify", 6):
        parsed.no_verify = name.startswith("--no")
    elif means("--dry-run", 4) or name in ("--short", "--porcelain", "--long", "--help"):
        parsed.dry_run = True
    elif means("--edit", 4) or means("--no-edit", 6):
        parsed.edit = not name.startswith("--no")
    elif means("--quiet", 3):
        parsed.quiet = True
    elif name == "--session":
        return "" if has_value else name
    elif len(meant := [full for full in _LONG_WITH_VALUE if full.startswith(name)]) == 1:
        if not has_value:
            return meant[0]
        _take_value(parsed, meant[0], value)
    return ""


def _short(parsed: CommitArgs, arg: str) -> str:
    for index, letter in enumerate(arg[1:], 2):
        if letter in _SHORT_WITH_ATTACHED_VALUE:
            break
        if letter in _SHORT_WITH_VALUE:
            if not arg[index:]:
                return f"-{letter}"
            _take_value(parsed, f"-{letter}", arg[index:])
            break
        parsed.no_verify |= letter == "n"
        parsed.quiet |= letter == "q"
        parsed.edit = True if letter == "e" else parsed.edit
    return ""


def _take_value(parsed: CommitArgs, option: str, value: str) -> None:
    if option in ("-m", "--message"):
        parsed.messages.append(value)
    elif option in ("-F", "--file", "--pathspec-from-file"):
        parsed.files.append(value)
    elif option in ("-C", "--reuse-message") or (option == "--fixup" and not value.startswith(("amend:", "reword:"))):
        parsed.edit = bool(parsed.edit)
    elif option == "--cleanup":
        parsed.cleanup = value
