"""Takes a shell line from a transcript apart, without running or expanding any of it."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field
from functools import lru_cache

_OPERATOR = re.compile(r"&&|\|\||\|&|;;|&(?!>)|[|;\n()]")
_REDIRECT = re.compile(r"(\d*|&)(<<<|<<-|<<|>>|>&|<&|>\||>|<)(?!\()")
_PLAIN = re.compile(r"[^\s'\"\\$`|&;()<>]+")
_DOUBLE_QUOTED = re.compile(r'[^"\\$`]+')
_HEREDOC = re.compile(r"<<-?[ \t]*(['\"]?)\\?([\w.-]+)\1")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OPENS_BLOCK = {"if", "while", "until", "for", "case"}
_CLOSES_BLOCK = {"fi", "done", "esac"}
_KEYWORDS = _OPENS_BLOCK | _CLOSES_BLOCK | {"then", "elif", "else", "do", "{", "}", "!"}
_MAX_DEPTH = 20  # these two keep the work linear on a line that is mostly brackets
_MAX_GROUP = 200
_MAX_PATH = 1024


@dataclass(slots=True, eq=False)
class Step:
    """One simple command of a line."""

    words: list[str] = field(default_factory=list)  # unquoted; `$(…)` and `$VAR` stay as written
    env: list[str] = field(default_factory=list)  # the `NAME=value` words before it
    then: str = ""  # what joins it to the next step: "&&", "||", "|", ";", "&", or "" at the end
    cwd: str = ""  # where earlier `cd` steps lead, from where the line started
    stdin: str | None = None  # a here-document or here-string
    reads: list[str] = field(default_factory=list)  # `< file`
    writes: list[str] = field(default_factory=list)  # `> file` and `>> file`, for standard output
    appends: bool = False
    group: int = 0  # how many `( … )` or `{ … }` it is inside
    guarded: bool = False  # under `if`, a loop or `!`: it may not have run, and its status is not the line's
    typed: list[str] = field(default_factory=list)  # `env` and then `words`, with their quotes
    inside: tuple[int, ...] = ()  # a number for each bracket or block around it, outermost first
    background: bool = False  # `&` follows it directly, even if a closing bracket then changes `then`
    drops_errors: bool = False  # standard error goes to a file of its own
    defines_function: bool = False  # its last word names a function, whose body is the bracket that follows

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0]) if self.words else ""


@lru_cache(maxsize=4096)
def steps(line: str) -> tuple[Step, ...]:
    """The simple commands of `line` in order. Unbalanced quotes or brackets run to its end."""
    return tuple(_Parser(line).parse())


def directory_after_cd(cwd: str, target: str) -> str:
    """Where `cd target` leads. Every later step holds the path, so one that keeps growing counts as unknown."""
    if not target or target[0] in "~$":
        return target
    return posixpath.join(cwd, target) if len(cwd) <= _MAX_PATH else posixpath.join("$PWD", target)


class _Parser:
    def __init__(self, line: str) -> None:
        self.line, self.at = line, 0
        self.done: list[Step] = []
        self.step = Step()
        self.cwds = [""]  # a subshell's `cd` ends with it
        self.blocks = self.braces = 0
        self.inside: list[int] = []
        self.closed = 0  # where the steps of the bracket or block that has just ended begin in `done`
        self.starts: list[int] = []
        self.heredocs: list[tuple[Step, str, bool]] = []

    def parse(self) -> list[Step]:
        line = self.line
        while self.at < len(line):
            char = line[self.at]
            if line.startswith("\\\n", self.at):
                self.at += 2
            elif char != "\n" and char.isspace():
                self.at += 1
            elif char == "#":
                self.at = self._find("\n", self.at)
            elif match := _REDIRECT.match(line, self.at):
                self.at = match.end()
                self._read_redirect(match[1], match[2])
            elif match := _OPERATOR.match(line, self.at):
                self.at = match.end()
                self._read_operator(match[0])
            else:
                start = self.at
                word = self._read_word()
                self.at = max(self.at, start + 1)
                self._add_word(word, line[start : self.at])
        self._end_step("")
        if self.done and self.done[-1].then == ";":
            self.done[-1].then = ""
        return self.done

    def _find(self, text: str, start: int) -> int:
        found = self.line.find(text, start)
        return len(self.line) if found < 0 else found

    def _add_word(self, word: str, typed: str) -> None:
        step = self.step
        if step.words == ["time"] and typed == "{":
            step.words, step.typed = [], []
        if typed == "{" and len(step.words) == 2 and step.words[0] == "function":
            step.defines_function = True
            self._end_step("")
            step = self.step
        if not step.words and typed in _KEYWORDS:
            if word in _OPENS_BLOCK or word == "{":
                self._open_group()
            elif word in _CLOSES_BLOCK or word == "}":
                self._close_group()
            self.blocks = max(0, self.blocks + (word in _OPENS_BLOCK) - (word in _CLOSES_BLOCK))
            self.braces = max(0, self.braces + (word == "{") - (word == "}"))
            step.guarded |= word == "!"
            if word in ("for", "case"):  # what follows is a list of values, not a command
                step.words.append(word)
                step.typed.append(typed)
        else:
            (step.env if not step.words and _ASSIGNMENT.match(typed) else step.words).append(word)
            step.typed.append(typed)

    def _open_group(self) -> None:
        self.inside.append(self.at)
        self.starts.append(len(self.done))

    def _close_group(self) -> None:
        if self.inside:
            self.inside.pop()
            self.closed = self.starts.pop()
            if self.done and self.done[-1].then == ";":
                self.done[-1].then = ""

    def _read_operator(self, operator: str) -> None:
        if operator == "(":
            if self.step.words == ["time"]:
                self.step = Step()
            self.step.defines_function = bool(self.step.words) and self.line.startswith(")", self.at)
            negated = self.step.guarded
            self._end_step("")
            self.step.guarded = negated
            self.cwds.append(self.cwds[-1])
            self._open_group()
        elif operator == ")":
            self._end_step("")
            if len(self.cwds) > 1:
                self.cwds.pop()
                self._close_group()
        elif operator == "\n":
            if self.step.words or self.step.env or (self.done and not self.done[-1].then):
                self._end_step(";")
            self._read_heredocs()
        else:
            self._end_step({"|&": "|", ";;": ";"}.get(operator, operator))

    def _end_step(self, then: str) -> None:
        step, self.step = self.step, Step()
        if not (step.words or step.env):
            if self.done:  # the operator or redirection follows a closing bracket or keyword
                self.done[-1].then = then or self.done[-1].then
            if step.writes or step.drops_errors:
                for inner in self.done[max(self.closed, len(self.done) - _MAX_GROUP) :]:
                    inner.writes = inner.writes or step.writes
                    inner.appends |= step.appends
                    inner.drops_errors |= step.drops_errors
            return
        step.then, step.cwd, step.background = then, self.cwds[-1], then == "&"
        step.group = len(self.cwds) - 1 + self.braces
        step.inside = tuple(self.inside[:_MAX_DEPTH])
        step.guarded |= self.blocks > 0
        self.done.append(step)
        if step.program in ("cd", "pushd"):
            target = next((word for word in step.words[1:] if not word.startswith("-")), None)
            if target is None:
                self.cwds[-1] = "" if "-" in step.words else "~"
            else:
                self.cwds[-1] = directory_after_cd(step.cwd, target)
        elif step.program == "popd":
            self.cwds[-1] = ""

    def _read_redirect(self, descriptor: str, operator: str) -> None:
        while self.line[self.at : self.at + 1] in (" ", "\t"):
            self.at += 1
        target = self._read_word()
        if operator == "<<<":
            self.step.stdin = target
        elif operator.startswith("<<"):
            self.heredocs.append((self.step, target, operator == "<<-"))
        elif operator == "<":
            self.step.reads.append(target)
        elif "&" not in operator and descriptor in ("", "1", "&"):
            self.step.writes.append(target)
            self.step.appends = operator == ">>"
        elif "&" not in operator and descriptor == "2":
            self.step.drops_errors = True
        elif operator == ">&" and not descriptor and not target.isdigit() and target != "-":
            self.step.writes.append(target)

    def _read_heredocs(self) -> None:
        for step, delimiter, tabs_allowed in self.heredocs:
            step.stdin = self._read_heredoc(delimiter, tabs_allowed)
        self.heredocs.clear()

    def _read_heredoc(self, delimiter: str, tabs_allowed: bool) -> str:
        # An indented delimiter is text, as in a script that has a here-document of its own, unless no other ends it.
        ending = rf"{re.escape(delimiter)}(?=\)|\r?$)"
        end = None if tabs_allowed else re.compile(f"^{ending}", re.M).search(self.line, self.at)
        end = end or re.compile(rf"^[ \t]*{ending}", re.M).search(self.line, self.at)
        body = self.line[self.at : end.start() if end else None]
        self.at = end.end() if end else len(self.line)
        return body

    def _read_word(self) -> str:
        line, parts, quoted = self.line, [], False
        while self.at < len(line):
            char = line[self.at]
            if match := (_DOUBLE_QUOTED if quoted else _PLAIN).match(line, self.at):
                parts.append(match[0])
                self.at = match.end()
            elif char == '"':
                quoted = not quoted
                self.at += 1
            elif char == "\\":
                escaped = line[self.at + 1 : self.at + 2]
                if escaped != "\n":
                    parts.append(char + escaped if quoted and escaped not in '"\\$`' else escaped)
                self.at += 2
            elif char in "'`":
                end = self._find(char, self.at + 1)
                parts.append(line[self.at + 1 : end] if char == "'" else line[self.at : end + 1])
                self.at = end + 1
            elif char in "$<>" and line.startswith("(", self.at + 1):
                parts.append(self._read_substitution())
            elif char == "$":
                parts.append(char)
                self.at += 1
            else:
                break
        return "".join(parts)

    def _read_substitution(self) -> str:
        line, start, depth = self.line, self.at, 1
        self.at += 2
        while self.at < len(line) and depth:
            char = line[self.at]
            if match := _HEREDOC.match(line, self.at):  # its body may hold any quote or bracket
                self.at = self._find("\n", match.end())
                self._read_heredoc(match[2], match[0].startswith("<<-"))
            elif char in "'\"":
                self.at = self._find(char, self.at + 1) + 1
            else:
                depth += (char == "(") - (char == ")")
                self.at += 2 if char == "\\" else 1
        return line[start : self.at]
