"""Which tests a command line selects, and whether one selection holds another."""

from __future__ import annotations

import posixpath
import re
from itertools import pairwise

from git_provenance.layers.verification.checks.check_run import Call
from git_provenance.layers.verification.checks.table_entries import Tool
from git_provenance.layers.verification.checks.tools import NEUTRAL_OPTIONS
from git_provenance.layers.verification.checks.wrapper_programs import join_path

_NEUTRAL_ENV = (
    r"(?:CI|TERM|HOME|PATH|TMPDIR|COLUMNS|LANG|LC_ALL|PYTHON\w+|GOCACHE|GOMODCACHE|GOPATH|GOPROXY|GOTOOLCHAIN"
    r"|NODE_OPTIONS|\w*(?:COLOR|DEBUG|VERBOSE|LOG|BACKTRACE|CACHE)\w*)="
)
_JVM_PHASES = ("test", "package", "verify", "install", "check", "build")


class Selection:
    """The targets and options of a call, sorted as the fields of `Tool` are."""

    def __init__(self, default: str, other: set[str]) -> None:
        self.default = default  # what it runs when it is given no target
        self.targets: list[str] = []
        self.names: set[str] = set()
        self.narrows: set[str] = set()
        self.widens: set[str] = set()
        self.other = other


def selection_of(call: Call, tool: Tool) -> Selection:
    chosen = Selection(
        join_path(call.cwd, tool.default_target) if tool.default_target else call.cwd, _environment(call)
    )
    lists: list[tuple[str, set[str]]] = [
        (NEUTRAL_OPTIONS, set()),
        (tool.neutral, set()),
        (tool.names, chosen.names),
        (tool.narrows, chosen.narrows),
        (tool.widens, chosen.widens),
        (tool.other, chosen.other),
    ]
    known = {name.rstrip("="): (name.endswith("="), into) for options, into in lists for name in options.split()}
    modes = [] if call.task else tool.modes.split()
    words = iter(call.args)
    for word in words:
        if word == "--" or word in modes:
            continue
        if not word.startswith("-"):
            _add_argument(chosen, call, tool, word)
            continue
        option, equals, value = word.partition("=")
        if word.partition(":")[0] in known and ":" in word:  # xcodebuild's -only-testing:CartTests
            option, equals, value = word.partition(":")
        elif option not in known and option[1:] in known:  # Go takes one dash or two
            option = option[1:]
        elif option not in known and known.get(word[:2], (False,))[0] and not tool.long_options_with_one_dash:
            option, equals, value = word[:2], "=", word[2:]  # -n4
        elif option not in known and all(known.get(f"-{c}") == (False, set()) for c in option[1:]):
            continue  # -xvs
        valued, into = known.get(option, (False, chosen.other))
        value = next(words, "") if valued and not equals else value
        if into is chosen.names:
            into.add(value)
        else:
            into.update(f"{option}={part}" for part in (re.split("[, ]", value) if option == "-tags" else [value]))
    return chosen


def outside_project(call: Call, tool: Tool) -> str:
    """A path outside the repository, if the call is aimed there and nowhere else: `pytest ../billing/tests`."""
    if call.place or not is_within(call.cwd, "") or not any("/" in word for word in call.args):
        return ""
    words = [part for word in call.args for part in word.split("=", 1)]
    paths = [join_path(call.cwd, value) for option, value in pairwise(words) if option in tool.project.split()]
    chosen = selection_of(call, tool)
    if not paths and not any(option.endswith("=") for option in chosen.other):
        paths = chosen.targets  # beside an unknown option, what looks like a target may be its value
    is_outside = all(path.startswith(("../", "/")) and not path.startswith("//") for path in paths)  # not Bazel's //
    return paths[0] if paths and is_outside else ""


def _add_argument(chosen: Selection, call: Call, tool: Tool, word: str) -> None:
    if call.program in ("mvn", "gradle"):
        module, _, goal = word.rpartition(":")
        if module:
            chosen.narrows.add(module)
        if goal in _JVM_PHASES:  # a later phase runs the earlier ones
            chosen.widens.update({"verify"} if goal in ("verify", "install") else ())
        elif goal != "clean":
            chosen.other.add(goal)
    elif call.task and "=" in word:  # a variable of make's could mean anything
        (chosen.other if re.search("(?i)tags|race|features|env", word) else chosen.narrows).add(word)
    elif tool.by_name:
        chosen.names.add(word)
    else:
        chosen.targets.append(join_path(call.cwd, word))


def _environment(call: Call) -> set[str]:
    return {setting for setting in call.env if not re.match(_NEUTRAL_ENV, setting)}


def selects_all_of(wide: Selection, narrow: Selection, tool: Tool) -> bool:
    """Whether `wide` selects all that `narrow` does, and runs it in the same way."""
    if wide.other != narrow.other or not narrow.widens <= wide.widens or not _names_cover(wide, narrow):
        return False
    left_out, left_out_before = _by_option(wide.narrows), _by_option(narrow.narrows)
    if any(values != left_out_before.get(option) for option, values in left_out.items()):
        return False
    members = {"-p", "--package"} if tool.by_name else set()  # Cargo leaves other members out unless told
    if members & (left_out_before.keys() - left_out.keys()) and not {"--workspace=", "--all="} & wide.widens:
        return False
    outer, inner = set(wide.targets or [wide.default]), set(narrow.targets or [narrow.default])
    return all(any(_target_contains(parent, target, tool) for parent in outer) for target in inner - outer)


def _by_option(options: set[str]) -> dict[str, set[str]]:
    """Options without a value go together: `--lib` does not hold `--lib --doc`."""
    grouped: dict[str, set[str]] = {}
    for option in options:
        name, _, value = option.partition("=")
        grouped.setdefault(name if value else "", set()).add(option)
    return grouped


def _names_cover(wide: Selection, narrow: Selection) -> bool:
    if not wide.names or wide.names == narrow.names:
        return True
    chosen = narrow.names or {target.partition("::")[2] for target in narrow.targets}
    if not chosen or any(re.search(r"\b(?:not|and)\b|[!&(]", name) for name in wide.names | chosen):
        return False
    outer, inner = ([part for name in names for part in re.split(r"\|| or ", name)] for names in (wide.names, chosen))
    return all(any(_name_contains(parent, name) for parent in outer) for name in inner)


def _name_contains(parent: str, name: str) -> bool:
    if parent == name:
        return True
    literal = parent.removesuffix(".*").removeprefix("^")
    return bool(re.fullmatch(r"[\w :-]+", literal)) and name.removeprefix("^").startswith(literal)


def is_within(path: str, directory: str) -> bool:
    if not directory:
        return not path.startswith(("/", "~", "$", "../")) and path != ".."
    return path == directory or path.startswith(directory + "/")


def _target_contains(parent: str, target: str, tool: Tool) -> bool:
    if parent == target:
        return True
    if posixpath.basename(parent) == "...":
        return parent == "//..." or is_within(target, posixpath.dirname(parent))
    if target.startswith((parent + ":", parent + "[")) or (tool.dotted_targets and _module_contains(parent, target)):
        return True
    if tool.recursive:
        return is_within(target, parent)
    return posixpath.dirname(target) == parent and bool(posixpath.splitext(target)[1].strip("."))


def _module_contains(parent: str, target: str) -> bool:
    return target.replace("/", ".").startswith(parent.removesuffix(".py").replace("/", ".") + ".")
