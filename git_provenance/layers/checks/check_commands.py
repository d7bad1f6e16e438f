"""Says whether one simple command is a check, and of which kind."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from git_provenance.core import shell_lines
from git_provenance.layers.checks.check_run import Call, CustomChecks, Kind
from git_provenance.layers.checks.formats import FORMATS, OTHERS, TESTS, Format
from git_provenance.layers.checks.tools import IDLE, TASK_RUNNERS, TOOLS
from git_provenance.layers.checks.wrapper_programs import SHELLS, Unwrapped, join, program_name, unwrap

_KINDS: tuple[Kind, ...] = ("test", "lint", "typecheck", "build")
_TASK_WORDS: dict[Kind, str] = {
    "typecheck": "typecheck typechecks typechecking types type typing tsc mypy pyright",
    "lint": "lint lints linter linting vet clippy eslint ruff flake8 pylint rubocop staticcheck",
    "build": "build compile",
    "test": "test tests unittest unittests runtests spec specs e2e pytest jest vitest mocha rspec phpunit",
}
# A task with one of these in its name prepares, lists or tidies: "test-db-up", "install-lint".
_CHORES = (
    "install setup init clean cleanup reset seed gen generate list help up down start stop watch ui open "
    "deps prepare create new serve server report logs data fixtures deploy publish update env utils helpers"
)
_MIXED = "check checks ci verify validate qa precommit coverage cov"
_DIRECTORY_OPTIONS = "-C --directory --prefix --dir --cwd --cd -d --working-dir --working-directory"
_IDLE_TASK_OPTIONS = "-n --just-print --list -l --listenvs --notest --summary --show --showconfig"


@dataclass(frozen=True)
class Check:
    kind: Kind
    call: Call
    may_test: bool = False  # it counts as a test run if its output shows one: `mvn package`, `make check`
    tentative: bool = False  # and as nothing otherwise
    timed: bool = False

    @property
    def formats(self) -> tuple[Format, ...]:
        if self.call.task:
            return TESTS if self.kind == "test" else OTHERS
        if self.call.program in ("mvn", "gradle") and self.kind != "test":
            return (FORMATS["jvm-build"],)
        return tuple(FORMATS[name] for name in TOOLS[self.call.program].formats.split())


def recognise(found: Unwrapped, custom: CustomChecks) -> Check | None:
    if not found.words or _has(found.words, IDLE):
        return None
    check = _direct(found) or _task(found) or _script(found)
    if own := _custom(found, custom):
        kind, call = own
        if (name := _tool_name(found.words)) and _has(call.args, TOOLS[name].idle):
            return None
        if check is None or (check.kind != kind and not check.call.task):
            check = Check(kind, call)
        check = replace(check, kind=kind, may_test=False, tentative=False)
    return check and replace(check, timed=found.timed)


def _has(words: Sequence[str], options: str) -> bool:
    wanted = options.split()
    return any(word.partition("=")[0] in wanted for word in words)


def _call(found: Unwrapped, program: str, args: Sequence[str], task: str = "") -> Call:
    return Call(program, tuple(args), found.cwd, tuple(found.env), task, found.place)


def _custom(found: Unwrapped, custom: CustomChecks) -> tuple[Kind, Call] | None:
    words = _comparable(found.words)
    best: tuple[int, Kind] = (0, "test")
    for kind in _KINDS:
        for command in custom.get(kind, ()):
            for step in shell_lines.steps(command)[-1:]:
                prefix = _comparable(unwrap(step.words).words)
                if len(prefix) > best[0] and words[: len(prefix)] == prefix:
                    best = len(prefix), kind
    size, kind = best
    return (kind, _call(found, words[0], words[size:], " ".join(words[:size]))) if size else None


def _comparable(words: list[str]) -> list[str]:
    words = words[1:] if len(words) > 1 and words[0] in SHELLS else words
    return [word.removeprefix("./") for word in words]


def _tool_name(words: Sequence[str]) -> str:
    named = [program_name(words[0]), *words[1:3]]
    return next((name for size in (3, 2, 1) if (name := " ".join(named[:size])) in TOOLS), "")


def _direct(found: Unwrapped) -> Check | None:
    words = list(found.words)
    program = program_name(words[0])
    if program == "cargo":
        words = [word for word in words if not word.startswith("+") and word not in ("-q", "--offline")]
    if program == "go" and "-C" in words[1:3] and len(words) > 3:
        at = words.index("-C")
        found = replace(found, cwd=join(found.cwd, words[at + 1]))
        del words[at : at + 2]
    name = _tool_name(words)
    if not name or (name == "build" and not found.module):
        return None
    tool, args = TOOLS[name], words[name.count(" ") + 1 :]
    if _has(args, tool.idle) or (tool.only_with and not _has(args, tool.only_with)):
        return None
    call = _call(found, name, args)
    return _jvm(call) if name in ("mvn", "gradle") else Check(tool.kind, call)


def _jvm(call: Call) -> Check | None:
    """Maven and Gradle do whatever their goals say."""
    line = " ".join(call.args)
    skips = re.search(r"-D(?:skipTests|maven\.test\.skip)(?!=false)|(?:-x|--exclude-task) \S*[tT]est\b", line)
    plain = re.sub(r"(?:-x|--exclude-task|--tests|-pl|-P|-f|-p) \S+", "", line).split()
    goals = " ".join(word for word in plain if not word.startswith("-"))
    if not skips and re.search(r"(?:\btest|[a-z]Test|\btest\w+Test)(?![\w-])", goals):
        return Check("test", call)
    if re.search(r"\b(?:build|check|verify|package|install)\b(?!:)", goals) and ":check" not in goals:
        return Check("build", call, may_test=not skips)
    if re.search(r"(?i)lint|checkstyle|spotless:?check|detekt|spotbugs|pmd", goals):
        return Check("lint", call)
    return Check("build", call) if re.search(r"compile|assemble|[cC]lasses|:check", goals) else None


def _task(found: Unwrapped) -> Check | None:
    program, rest = program_name(found.words[0]), found.words[1:]
    own = rest[: rest.index("--")] if "--" in rest else rest
    if program in ("tox", "nox"):
        return None if _has(own, _IDLE_TASK_OPTIONS + " list config -a") else _sessions(found, program, own)
    if program not in TASK_RUNNERS or _has(own, _IDLE_TASK_OPTIONS):
        return None
    found, plain = _task_options(found, program, rest)
    if program == "yarn" and plain[:1] == ["workspace"]:
        found, plain = replace(found, place=found.place + tuple(plain[1:2])), plain[2:]
    if plain[:1] in (["run"], ["run-script"], ["r"], ["task"], ["exec"]):
        plain = plain[1:]
    elif program == "npm":  # only these run a script without `run`; `npm ci` installs
        plain = ["test", *plain[1:]] if plain[:1] in (["test"], ["t"]) else []
    if plain and program in ("pnpm", "yarn", "bun", "pdm", "hatch", "pixi") and _tool_name(plain):
        inner = replace(found, words=plain)
        if plain[0] != "build":
            return _direct(inner)
    names = plain[:1]
    if program in ("make", "ninja", "rake"):  # these take several tasks, and build when given none
        names = [word for word in plain if "=" not in word and not word.startswith("-")] or ["all"]
        names = [name for name in names if name != "clean"]
    named = set(names)
    call = _call(found, program, [word for word in plain if word not in named], " ".join(names))
    checks = [check for name in names if (check := _named(name, call))]
    return min(checks, key=lambda check: _KINDS.index(check.kind), default=None)


def _task_options(found: Unwrapped, program: str, rest: list[str]) -> tuple[Unwrapped, list[str]]:
    """Apply the runner's own options, and return the task with its arguments."""
    valued, plain, words = TASK_RUNNERS[program].split(), list[str](), iter(rest)
    for word in words:
        option, equals, value = word.partition("=")
        if word == "--":
            plain += words
        elif option in valued:
            value = value if equals else next(words, "")
            if option in _DIRECTORY_OPTIONS.split():
                found = replace(found, cwd=join(found.cwd, value))
            else:
                found = replace(found, place=(*found.place, value))
        elif word in ("-r", "--recursive") and program == "pnpm" and plain in ([], ["run"]):
            found = replace(found, place=(*found.place, "every member"))
        elif program in ("make", "ninja") and re.fullmatch(r"-[jksB]\d*|-j\$.*|\d+|\$\(nproc\)", word):
            continue
        elif not word.startswith("-") or plain not in ([], ["run"]):
            plain.append(word)
    return found, plain


def _sessions(found: Unwrapped, program: str, own: list[str]) -> Check | None:
    """tox and nox run tests unless the environment that they are given is named for something else."""
    chosen = re.search(r"(?:^| )(?:-[es]|--sessions?)[ =]?(\S+)", " ".join(own))
    name = chosen[1] if chosen else "all"
    call = _call(found, program, found.words[len(own) + 2 :], name)
    if not chosen or re.search(r"(?:^|,)(?:py|\d)(?!lint|right)", name):
        return Check("test", call)
    return _named(name, call)


def _script(found: Unwrapped) -> Check | None:
    words = found.words
    if program_name(words[0]) in SHELLS:
        if "-n" in words[1:2]:
            return None
        words = words[next((at for at in range(1, len(words)) if words[at][:1] != "-"), 0) :]
    stem, extension = posixpath.splitext(posixpath.basename(words[0]))
    call = _call(found, "script", words[1:], posixpath.normpath(words[0]))
    if join(found.cwd, words[0]).startswith("/tmp/"):
        return None
    if not (extension in (".sh", ".bash", ".py") or ("/" in words[0] and not extension)):
        return None
    if re.match(r"/(?:usr/)?bin/", words[0]) or not (check := _named(stem, call)):
        return None
    # test_login.sh or check.py is often a throwaway trial, which says nothing about the project's checks.
    usual = re.fullmatch(r"run[-_]?\w.*|tests?|lint|build|check|typecheck|ci", stem)
    kept = re.search(r"(?:^|/)(?:scripts?|bin|ci|hack|tools)/", words[0]) and not stem.startswith("test_")
    if (usual or kept) and (extension != ".py" or stem.startswith("run")):
        return check
    return Check("lint", call, may_test=True, tentative=True) if check.kind == "test" else None


def task_words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _named(name: str, call: Call) -> Check | None:
    words = task_words(name)
    if set(words) & set(_CHORES.split()):
        return None
    kinds = [kind for word in words for kind, known in _TASK_WORDS.items() if word in known.split()]
    if kinds:
        # "test:types" and "build-tests" run no test, but "build-and-test" does.
        kind = "test" if "test" in kinds and "and" in words else min(kinds, key=list(_TASK_WORDS).index)
        return Check(kind, call, may_test=kind != "test" and "test" in kinds)
    if set(words) & set(_MIXED.split()):
        return Check("lint", call, may_test=True)
    return Check("build", call, may_test=True) if words == ["all"] else None
