"""The script that decides, without starting Python, whether an agent's shell command could be a check.

Its words come from the tables of checks and from the team's `checks`. It may let too much through, which only costs
time; a check that it holds back is still read from the transcript.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from typing import Any

from git_provenance.agents.hook_dialect import HookDialect
from git_provenance.core.shell_lines import steps
from git_provenance.core.shipped_files import read_shipped
from git_provenance.core.state_registry import SHELL_FILTERS
from git_provenance.git.repository import Repo
from git_provenance.layers.verification.checks.check_run import CustomChecks
from git_provenance.layers.verification.checks.task_runners import TASK_RUNNERS
from git_provenance.layers.verification.checks.tools import ALIASES, TOOLS
from git_provenance.layers.verification.checks.wrapper_programs import SHELLS, unwrap
from git_provenance.setup.agent_hook_entries import EVENT_VARIABLE, MARK

# Extended regular expressions for grep, on a payload's JSON, in which a new line is `\n` and a quote `\"`.
_COMMAND_KEY = r'"command" *: *"'
_ANY_TEXT = r'([^"\\]|\\.)*'
_WORD_START = rf"({_ANY_TEXT}([ /;&|('`]|\\[nt\"]))?"
_WORD_END = r"""[ @;&|)<>'`"\\]"""
_STEP_START = rf'({_ANY_TEXT}([;&|(]|\\n))? *(([^ "]*=[^ "]*|time|timeout [^ "]+|{"|".join(SHELLS)}) +)*'
_PATH = r'[^ "]*/[^ "]*'
_SCRIPT = r'[^ "]*\.(ba)?sh|(python[0-9.]*|run) +(-[^ "]+ +)*[^ "]*\.py'
_OTHER_WORDS = ("tox", "nox", "test")  # `test` also stands for runners that no table has


def shell_hook_entry(dialect: HookDialect, event: str) -> dict[str, Any]:
    """Our item in the agent's list of hooks for the end of a shell command. It exits 0 whatever happens."""
    script = (
        f"l=$(git rev-parse --git-common-dir 2>/dev/null){MARK}; f={SHELL_FILTERS.under('${l%/*}')}/{dialect.name}; "
        f'[ -f "$f" ] || f=$l; [ -f "$l" ] && {EVENT_VARIABLE}={dialect.name}:{event} sh "$f" agent; exit 0'
    )
    hook = {"type": "command", dialect.command_key: f"sh -c '{script}'"}
    return {"matcher": dialect.shell_tool} | (hook if dialect.is_flat else {"hooks": [hook]})


def write_filter(repo: Repo, dialect: HookDialect, custom: CustomChecks) -> None:
    """The hook calls this too, so that a new release's runners and a team's new `checks` need no `init`."""
    script = read_shipped("shell-filter").replace("@PATTERN@", shlex.quote(_pattern(dialect, custom))).encode()
    path = repo.files(SHELL_FILTERS).path / dialect.name
    if path.exists() and path.read_bytes() == script:
        path.touch()  # it is now newer than the settings
    else:
        repo.files(SHELL_FILTERS).write(script, dialect.name)


def _pattern(dialect: HookDialect, custom: CustomChecks) -> str:
    programs = {*(command.split()[0] for command in TOOLS), *ALIASES, *TASK_RUNNERS, *_OTHER_WORDS}
    for line in (line for lines in custom.values() for line in lines):
        for step in steps(line)[-1:]:
            words = [word for word in unwrap(step.words).words if word not in SHELLS]
            programs.update(map(posixpath.basename, words[:1]))
    if dialect.skips_git_hooks:
        programs.add("commit")
    # The team's words are untrusted: anything but a letter, a digit or a dash becomes "any character".
    names = "|".join(sorted(re.sub(r"[^A-Za-z0-9_-]", ".", program) for program in programs if program))
    return f"{_COMMAND_KEY}({_WORD_START}({names}|{_SCRIPT}){_WORD_END}|{_STEP_START}{_PATH})"
