"""Where the content of a file such as .env turns up in a session."""

from __future__ import annotations

import re
from functools import lru_cache

from git_provenance.core.shell_lines import steps
from git_provenance.core.text import ANSI
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.secret_file_names import is_secret_file

WITHHELD = "[REDACTED:secret file]"
_PRINTERS = {"cat", "bat", "head", "tail", "nl", "less", "more", "sort", "cd"}
_PATH_WORD = r"(?u:[\w./~*?@+-]{3,300})"
_QUOTED = r"""["']((?u:[\w./~*?@+ -]){3,300})["']"""
_CODE = r"(?iu:(?:process|import\.meta|Deno|Bun|self|this|os|ctx|cmd)\.\w+.*)"  # as in process.env
_ASSIGNMENT = r"""(?mu:[A-Z][A-Z0-9_]{1,99}+=[^\s/\\"'|;&]+(?:/[^\s\\"'|;&/]+)*|^\W{0,9}"?[\w.-]+"? ?[:=] ?"[^"\n]+")"""
_DIFF_HEADER = r"(?m)^(?=diff --git )"
# As in `.env:3:NAME=value`. A search for the line break is ten times faster than one for `^`.
_SEARCH_HIT = r"\n(?u:([^\s:]{1,300}?)(?::\d+:|-\d+-|:))(.+)"


def text_names_secret_file(text: str) -> bool:
    """Whether some word of the text is a secret file, or a glob for such files."""
    return any(map(_is_secret_file_word, set(compiled(_PATH_WORD).findall(text))))


@lru_cache(maxsize=1024)
def command_names_secret_file(line: str) -> bool:
    """As `named_in` for a shell line. In a here-document, which is mostly code, only a quoted name counts."""
    for step in steps(line):
        if text_names_secret_file(" ".join((*step.words, *step.reads, *step.writes))):
            return True
        if step.stdin:
            names = compiled(_QUOTED).findall(step.stdin) + compiled(r"File: (.+)").findall(step.stdin)
            if any(map(_is_secret_file_word, names)):
                return True
    return False


def only_prints_secret_files(line: str) -> bool:
    """Whether all that the line prints is the content of secret files."""
    for step in steps(line):
        if step.program not in _PRINTERS:
            return False
        files = [word for word in step.words[1:] if not re.match(r"-|\d+$", word)]
        if step.program != "cd" and not all(map(_is_secret_file_word, files)):
            return False
    return True


def extract_assignments(text: str) -> str:
    """Only the settings in a text that holds other things too."""
    return "\n".join(compiled(_ASSIGNMENT).findall(text))


def split_output(output: str) -> tuple[str, str]:
    """An output without the parts that show a secret file (diffs and search hits), and those parts."""
    hidden: list[str] = []

    def withhold_hit(match: re.Match[str]) -> str:
        if not is_secret_file(match[1]):
            return match[0]
        hidden.append(match[2])
        return f"\n{match[1]}:{WITHHELD}"

    output = ANSI.sub("", output)
    sections = compiled(_DIFF_HEADER).split(output) if "diff --git " in output else [output]
    for number, section in enumerate(sections):
        header, _, body = section.partition("\n")
        if header.startswith("diff --git ") and is_secret_file(header.rpartition(" b/")[2].strip('"')):
            hidden += [line[1:] for line in body.partition("\n@@")[2].split("\n")[1:]]
            sections[number] = f"{header}\n{WITHHELD}\n"
    return compiled(_SEARCH_HIT).sub(withhold_hit, "".join(["\n", *sections]))[1:], "\n".join(hidden)


def _is_secret_file_word(word: str) -> bool:
    """Whether the word names a secret file, or is a glob for such files."""
    if not ("." in word or "/" in word or word.startswith(("id_", "kube"))):
        return False
    name = word.rstrip(".")
    named = is_secret_file(name.replace("*", "")) or ("*" in name and is_secret_file(name.replace("*", "x")))
    return named and not compiled(_CODE).fullmatch(word)
