"""Finds the secrets that a shell line prints or is given, from what its commands are for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from git_provenance.core.shell_lines import Step, steps
from git_provenance.scrub import command_purpose
from git_provenance.scrub.command_purpose import Command
from git_provenance.scrub.credential_names import credential_noun_in, name_words, names_credential
from git_provenance.scrub.expected_values import (
    Odds,
    Value,
    is_public_label,
    is_unmistakable,
    looks_chosen,
    looks_generated,
    looks_like_secret,
    looks_opaque,
    values_in,
    values_in_line,
    whole_value,
)
from git_provenance.scrub.findings import PASSWORD
from git_provenance.scrub.lazy_patterns import compiled, holds_any, word_set

# A line that has none of these, in lower case, has nothing to do with secrets.
_CUES = (
    *"pw token key _pat jwt psk signin lock seal activate register enroll join reveal sensitive unmask".split(),
    *"gpg rand base64 xxd paste xclip xsel env var config param".split(),
    *("age -d", "sudo -s", " -p", " -w", " -k", " -u"),
    *command_purpose.ACCOUNT_CUES,
    *(f"{name} " for name in command_purpose.STORES | command_purpose.GENERATORS | command_purpose.PASSWORD_READERS),
)
_WRAPPERS = word_set("sudo doas env time timeout command npx bunx pnpx uvx xargs sh bash zsh ssh su wsl")
_RUNS_ANOTHER = word_set("exec run ssh dlx")  # as in `docker exec`
_PRINTERS = word_set("echo printf print Write-Output Write-Host")
_INNER_PROGRAMS = (
    word_set("cat tee awk printenv openssl python python3 node rails")
    | _PRINTERS
    | command_purpose.STORES
    | command_purpose.GENERATORS
    | command_purpose.PASSWORD_READERS
)
_CUTTERS = word_set("cut awk sed")
_FILTERS = _CUTTERS | word_set("base64 base32 xxd od hexdump jq yq tr head tail tee cat grep rg fold sort uniq xargs")
_SILENT = word_set("cd export set source . unset true sleep")
_VALUE_OPTIONS = word_set("--value --body -b -w -p --data --data-raw --secret-string --plaintext -Value -SecretValue")
_PASSWORD_OPTIONS = word_set("-p -P -w -W -pw")
_NAME_OPTIONS = word_set("-u -U -n -h -H -d -D -l -o -f -b -c -C -i -e -g -G -m")
_SETTING = r"(?:--?[\w-]++=)?([A-Za-z_][\w.:\[\]-]{0,80}+)=(?=[^=])|(--?[\w-]++)="
_FIELDS_OR_LOGIN = r'\{\s?"|[\w.-]++:[^\s/]++$|\w++=[^\s&]*+&'
# A variable in full: not its length, its first letters, or a word that says whether it is set.
_VARIABLE = r"\$(?:env:)?(\w++)|\$\{(\w++)(?:\}|:?[-?=])"
_LITERAL_VARIABLE = r"(?<![^\s;&(])(\w{1,60}+)=[\"']?([^\s\"'`$;&|]{8,200}+)"
_MAX_DEPTH = 3
_MAX_WORDS = 200


def find_for_command(line: str, output: str) -> tuple[list[Value], list[Value]]:
    """The secrets in a shell line, and those in its output."""
    if not holds_any(line.lower(), _CUES):
        return [], []
    reading = _Line(line)
    printed = list(values_in(output, reading.odds))
    if not reading.prints_nothing_else:
        lines = set(map(str.strip, output.splitlines())) if printed else set()
        printed = [value for value in printed if is_unmistakable(value.text) or (value.spread and value.text in lines)]
    # What a command repeats from its own line is the name of a secret, or a word such as `unset`.
    return reading.given, [value for value in printed if len(value.text) >= 32 or value.text not in line[:2000]]


def expand_variables(line: str) -> str:
    """The line with the values in place of the variables that it sets to what may be a secret.

    In `K=…; curl -H "X-Api-Key: $K"`, only the use tells what the value is.
    """
    if "$" not in line or "=" not in line:
        return line
    values = {name: value for name, value in compiled(_LITERAL_VARIABLE).findall(line) if looks_like_secret(value)}
    if not values:
        return line
    return compiled(r"\$(\w++)|\$\{(\w++)\}").sub(lambda use: values.get(use[1] or use[2], use[0]), line)


class _Line:
    """Follows secrets through the pipes, variables and inner commands of a shell line."""

    def __init__(self, line: str, depth: int = 0) -> None:
        self.odds = Odds.NONE  # that the line prints a secret
        self.given: list[Value] = []
        self.prints_nothing_else = True
        self._depth = depth
        self._variables: dict[str, Odds] = {}  # those that the line has set to a command's output
        piped, stdin, sought = Odds.NONE, "", False
        for step in steps(line) if depth < _MAX_DEPTH else ():
            command = Command(_without_wrappers(step))
            stdin = step.stdin or stdin
            self._note_variables(step)
            self.given += _given_values(command, stdin, step)
            odds = self._odds_of(command, step, stdin)
            if command.program in _FILTERS and not command.selects_public_field:
                odds = max(odds, piped, Odds.LIKELY if sought and command.program in _CUTTERS else Odds.NONE)
            sought = step.then == "|" and command.program in ("grep", "rg") and _seeks_credential(command)
            if step.then == "|":
                piped, stdin = odds, _printed_literal(command, stdin)
                continue
            piped, stdin = Odds.NONE, ""
            if not step.writes and command.program:
                self.odds = max(self.odds, odds)
                self.prints_nothing_else &= bool(odds) or command.program in _SILENT

    def _odds_of(self, command: Command, step: Step, stdin: str) -> Odds:
        if command.program in _PRINTERS or command.program.startswith("$env:"):
            return max((self._odds_of_word(word) for word in step.typed if word[0] != "'"), default=Odds.NONE)
        if any(path.endswith("random") for path in step.reads):
            return Odds.SURE
        odds = command.prints_secret(stdin)
        if _runs_another(step) and " " in step.words[-1]:  # a line for another shell
            odds = max(odds, self._read_inner(step.words[-1]))
        return odds

    def _odds_of_word(self, word: str) -> Odds:
        if "$(" in word:
            return self._read_inner(word.partition("$(")[2].rpartition(")")[0])
        odds = Odds.NONE
        for names in compiled(_VARIABLE).findall(word) if "$" in word else ():
            name = "".join(names)
            odds = max(odds, Odds.SURE if names_credential(name) else self._variables.get(name, Odds.NONE))
        return odds

    def _read_inner(self, line: str) -> Odds:
        inner = _Line(line, self._depth + 1)
        self.given += inner.given
        return inner.odds

    def _note_variables(self, step: Step) -> None:
        for word in step.words[1:] if step.program in ("export", "local") else step.env:
            name, _, value = word.partition("=")
            self._variables[name] = self._odds_of_word(value)


def _runs_another(step: Step) -> bool:
    return step.program in _WRAPPERS or not _RUNS_ANOTHER.isdisjoint(step.words[1:5])


def _without_wrappers(step: Step) -> Sequence[str]:
    words = step.words[:_MAX_WORDS]
    if not _runs_another(step):
        return words
    inner = next((n for n, word in enumerate(words) if n and word in _INNER_PROGRAMS), 0)
    return words[inner:]


def _seeks_credential(search: Command) -> bool:
    return any(map(names_credential, search.arguments))


def _printed_literal(command: Command, stdin: str) -> str:
    """What the command hands to the next one in a pipe, where the line itself shows that."""
    if command.program not in ("echo", "printf", "yes"):
        return stdin if command.program in _FILTERS else ""
    words = [word for word in command.arguments if word not in ("-n", "-e", "-ne", "-en", "--")]
    if command.program == "printf" and len(words) > 1:
        return "\n".join(words[1:])
    return " ".join(words).replace("\\n", "\n")


def _given_values(command: Command, stdin: str, step: Step) -> Iterator[Value]:
    """The secrets in a command's standard input and arguments."""
    sets_secret, logs_in = command.sets_secret, command.logs_in
    if any(map(command_purpose.is_credential_file, command.arguments if command.program == "tee" else step.writes)):
        yield from values_in(_printed_literal(command, stdin), Odds.SURE)
    elif sets_secret or command.reads_password or step.words[:2] == ["sudo", "-S"]:
        yield from values_in(stdin, Odds.SURE)
    elif command.program == "base64" and (password := command_purpose.password_of_login(stdin)):
        yield Value(password, PASSWORD)
    elif stdin and " " not in stdin and (command.sets_variable or logs_in or command.handles_accounts):
        yield from values_in(stdin, Odds.LIKELY)
    if sets_secret or logs_in or command.sets_variable:
        yield from _values_in_arguments(command, sets_secret=sets_secret, logs_in=logs_in)
    elif command.terms and command.arguments[-2:-1] == ["password"] and "connect" in command.terms:
        yield from whole_value(command.arguments[-1])
    if command.terms:
        yield from _unmistakable_arguments(command)


def _unmistakable_arguments(command: Command) -> Iterator[Value]:
    """The arguments that look like a person's password or a key, and stand where no name would."""
    for label, word in pairwise([command.program, *command.arguments]):
        if len(word) < 8 or word.isalpha():
            continue
        value = word.lstrip(">+")  # as Redis marks a password
        takes_password = label in _PASSWORD_OPTIONS or (command.handles_accounts and not _precedes_name(label))
        takes_key = label == "-k" or (command.logs_in and not _precedes_name(label))
        if takes_password and looks_chosen(value):
            yield Value(value, PASSWORD)
        elif takes_key and looks_opaque(word):
            yield Value(word)
        elif compiled(_FIELDS_OR_LOGIN).match(word) and (command.handles_accounts or "config" in command.terms):
            fields = compiled(r"&(?=\w++=)").sub(" ", word)
            yield from (found for found in values_in_line(fields, PASSWORD) if looks_chosen(found.text))


def _precedes_name(word: str) -> bool:
    if word.startswith("--"):
        return word not in _VALUE_OPTIONS and not credential_noun_in(name_words(word))
    if word.startswith("-"):
        return word in _NAME_OPTIONS
    is_label = word[-1:].isalpha() and (is_public_label(word) or word.lower().endswith("user"))
    return is_label or _is_subcommand(word) or "://" in word


def _values_in_arguments(command: Command, *, sets_secret: bool, logs_in: bool) -> Iterator[Value]:
    before = command.program
    for word in command.arguments:
        label, value, before = before, word, word
        if setting := compiled(_SETTING).match(word):
            label, value = setting[1] or setting[2], word[setting.end() :]
        if value.startswith("-") and not setting:
            continue
        if label in _VALUE_OPTIONS and sets_secret:
            yield from values_in(value, Odds.SURE)
        elif label.startswith("-") and label not in _VALUE_OPTIONS:
            if credential_noun_in(name_words(label)) and looks_generated(value):
                yield Value(value)
        elif setting and is_public_label(label):
            continue
        elif looks_generated(value):
            if sets_secret or logs_in or not compiled(r"[0-9a-f]{40}").fullmatch(value):
                yield Value(value)
        elif sets_secret and (setting or not _is_subcommand(label)):
            if looks_like_secret(value) and (setting or word is command.arguments[-1] or names_credential(label)):
                yield Value(value)
            elif names_credential(label) and not setting:
                yield from (found._replace(spread=False) for found in whole_value(value))


def _is_subcommand(word: str) -> bool:
    """Whether the word after this one is the name of a secret, and not its value."""
    terms = name_words(word)
    if "encrypt" in terms or (len(terms) > 1 and names_credential(word)):  # as in `set-password`
        return False
    return not command_purpose.WRITES.isdisjoint(terms) or word in ("secret", "secrets", "token", "generic", "tls")
