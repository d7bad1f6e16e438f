"""Finds the secrets that neither their shape nor a name gives away, but what an event is for or what it answers."""

from collections.abc import Iterable, Iterator

from git_provenance.core.session import Event
from git_provenance.core.text import ANSI
from git_provenance.scrub import answer_secrets, tool_secrets
from git_provenance.scrub.command_purpose import code_prints_secret, is_credential_file
from git_provenance.scrub.command_secrets import find_for_command
from git_provenance.scrub.expected_values import Odds, Value, looks_chosen, values_in, values_in_line, whole_value
from git_provenance.scrub.lazy_patterns import compiled, holds_any

Found = Iterator[tuple[str, list[Value]]]  # a text of an event, and secrets in it

_QUESTION_TOOLS = ("question", "askuser", "ask_user", "user_input", "elicit")
_TYPING_TOOLS = ("type", "fill", "input", "stdin", "keys", "computer", "write")
_TOOL_CUES = ("secret", "pass", "pw", "token", "key", "cred", "pin", "vault")
_SHELL_PROMPT = r"(?m)^(?:\S{0,60}+ ){0,2}?\S{0,60}?[$%\u276f] (?=\S)"
_LINE_NUMBER = r"(?m)^ *\d+(?:\t|\u2192)"
_ONE_SECRET = 4000  # characters; a longer file is a program that is called after a credential


class EventContext:
    """Reads the events of a session in order."""

    def __init__(self) -> None:
        self._question: Event | None = None  # the agent's last words to the user, until they are answered
        self._last_output = ""
        self._pointers: set[str] = set()

    def find(self, event: Event) -> Found:
        if event.kind == "command":
            asked, self._last_output = self._last_output[-200:].rstrip(), event.output
            if asked.endswith(":") and answer_secrets.prompts_for_secret(asked.rpartition("\n")[2]):
                yield event.text, [value for value in values_in_line(event.text) if looks_chosen(value.text)]
            yield from _find_around_command(event, event.text, event.output)
        elif event.kind == "tool":
            yield from self._find_in_call(event)
        elif event.kind == "prompt":
            yield from self._find_in_prompt(event)
        elif event.kind == "context" and "<bash-input>" in event.text:  # the user ran a command
            line, _, output = event.text.partition("<bash-input>")[2].partition("</bash-input>")
            yield from _find_around_command(event, line, compiled(r"</?bash-\w+>").sub("\n", output))
        elif event.kind == "edit" and event.path.endswith(".sh"):
            script = "\n".join(event.added)
            yield script, find_for_command(script, "")[0]
        elif event.kind in ("edit", "read") and is_credential_file(event.path):
            body = "\n".join(event.added) or compiled(_LINE_NUMBER).sub("", event.output)
            if len(body) <= _ONE_SECRET and not body.startswith("#!"):
                yield body, list(values_in(body, Odds.SURE))
        if _is_question(event):
            self._question = event

    def _find_in_prompt(self, prompt: Event) -> Found:
        question, self._question = self._question, None
        yield prompt.text, _find_in_answer(question, prompt)
        yield prompt.text, list(answer_secrets.find_beside_mention(prompt.text))
        yield prompt.text, list(answer_secrets.find_handed_over(prompt.text))
        if holds_any(prompt.text, ("$ ", "% ", "\u276f ")):  # pasted from a terminal
            for pasted in compiled(_SHELL_PROMPT).split(prompt.text)[1:]:
                line, _, output = pasted.partition("\n")
                given, printed = find_for_command(line, output.partition("\n\n")[0].partition("```")[0])
                yield prompt.text, given + printed

    def _find_in_call(self, call: Event) -> Found:
        name = call.name.lower()
        if "textbox" in call.output:
            pointers, self._pointers = self._pointers, tool_secrets.secret_field_pointers(call.output)
        else:
            pointers = self._pointers
        if _is_question(call):
            answer = call.output.rpartition('"="')[2].partition('". ')[0]  # some agents repeat the question
            yield call.output, answer_secrets.find_in_answer(_wording(call), answer)
            return
        types = holds_any(name, _TYPING_TOOLS)
        if not (types or "command: " in call.text or holds_any(f"{name} {call.text.lower()}", _TOOL_CUES)):
            return
        fields, purpose = tool_secrets.read_fields(call.text), tool_secrets.as_command(call.name)
        if isinstance(line := fields.get("command"), str):
            yield from _find_around_command(call, line, call.output)
        yield call.text, list(tool_secrets.find_in_fields(fields, pointers, all_secret=purpose.sets_secret))
        if call.outcome != "failed" and purpose.prints_secret() is Odds.SURE:
            yield call.output, list(values_in(call.output, Odds.SURE))
        elif any(code_prints_secret(code) for code in tool_secrets.code_of(fields)):
            yield call.output, list(values_in(call.output, Odds.LIKELY))
        if types:
            yield call.text, list(self._find_in_keystrokes(fields))

    def _find_in_keystrokes(self, fields: tool_secrets.Fields) -> Iterator[Value]:
        """What is typed is a secret if a program has just asked for one, or if the agent has announced one."""
        announced = self._question and "password" in self._question.text[-200:].lower()
        for text in filter(None, tool_secrets.entered_values(fields)):
            output, self._last_output = self._last_output, ""
            if answer_secrets.prompts_for_secret(output):
                yield from whole_value(text)
            elif announced and not tool_secrets.labels_of(fields):
                yield from values_in(text, Odds.LIKELY)


def secret_answers(events: Iterable[Event]) -> Iterator[tuple[Event, Event]]:
    """Each question whose answer is a secret, with that answer."""
    question = None
    for event in events:
        if event.kind == "prompt":
            if question and _find_in_answer(question, event):
                yield question, event
            question = None
        elif _is_question(event):
            question = event


def _find_in_answer(question: Event | None, prompt: Event) -> list[Value]:
    if question and question.at <= prompt.at:
        return answer_secrets.find_in_answer(_wording(question), ANSI.sub("", prompt.text))
    return []


def _wording(question: Event) -> str:
    """The event's text, ending with its questions. In a tool's arguments, long choices may follow them."""
    asked = compiled(r'"question": "([^"]*+)').findall(question.text) if question.kind == "tool" else ()
    return "\n".join((question.text, *asked))


def _is_question(event: Event) -> bool:
    """Whether the user's next words may answer this event."""
    if event.kind == "tool":
        return holds_any(event.name.lower(), _QUESTION_TOOLS)
    return event.kind == "message" and not event.subagent


def _find_around_command(event: Event, line: str, output: str) -> Found:
    given, printed = find_for_command(line, ANSI.sub("", output) if "\x1b" in output else output)
    if event.exit_code:  # a word on its own is then an error message
        printed = [value for value in printed if value.spread]
    yield event.text, given
    yield event.output, printed
