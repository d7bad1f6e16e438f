"""Tells a request from a nudge, and shortens a prompt."""

from __future__ import annotations

import re

from git_provenance.core.session import Event
from git_provenance.core.text import shorten
from git_provenance.layers.sentences import content_words

_HEAD = 2000  # a prompt is judged by this many characters
_LONGEST = 200_000

# A prompt made only of these words moves the session along without saying what to build.
_FILLER = frozenset(
    """a again agree agreed ahead all alright also and approved awesome both branch but can carry change changes
    commit committed continue cool could create description do done draft everything excellent feature fine first
    fix for force go going good got great ha have i implement implementation is it it's its just keep know let let's
    lets lgtm like look looks main make master me message new next nice no nope now of ok okay on one onto open
    option options origin our perfect plan please pls pr proceed pull push pushed rebase request rerun resume retry
    right run so sound sounds stage start sure test tests thank thanks that that's the them then these this those
    thx to try up update us we what what's whats with work works yea yeah yep yes you yup hi hello hey hmm
    address apply finding findings item items number only phase point points step steps
    ja si sí oui sim da да ок vale danke gracias merci bitte weiter mach continúa continua continuer давай спасибо
    por favor vas y продолжай はい お願いします 続けて コミットして ありがとう 好 好的 是 是的 可以 继续 提交 谢谢
    네 예 응 계속""".split()
)
_CHORE = (
    r"\W*+(?:(?:yes|yeah|yep|ok|okay|good|great|now|then|and|please|can|could|you|we|let'?s|git|just)\W++){0,8}"
    r"(?:(?:commit|push|rebase|squash|amend|pull)(?! (?:hook|mess|fail|is\b|notif|request|the \w+ (?:out|into|up)\b))"
    r"|(?:create|open|update|make|mark) (?:a|the) (?:draft |new )?(?:pr|pull request|branch)"
    r"|(?:rename|switch) the branch|(?:reply|respond) (?:\w+ )?to (?:\w+ ){0,3}(?:comment|thread)s?)\b"
)
_CHORE_DETAILS = 4  # words. With more, "open a PR to …" states a task
_CHORE_WORDS = frozenset("commit push rebase squash amend pull pr branch reply respond".split())
# Pasted terminal output, logs and stack traces.
_PASTED = r"""[^\s@]+@\S+ .*[%$] |[$%❯>] \S+ -|\d{4}-\d\d-\d\d|\[?\d\d:\d\d:\d\d|[{}\[]|at \S+ \(|File \""""


def is_trivial(prompt: str) -> bool:
    """Whether the prompt says nothing about what to build: "yes", "fix 6", "commit this", "rebase onto main"."""
    head = prompt[:_HEAD].lower().replace("’", "'")
    words = re.findall(r"[\w']+", head)
    telling = [word for word in words if not (word in _FILLER or word.isdigit() or (len(word) == 1 and word.isascii()))]
    may_be_chore = len(telling) <= _CHORE_DETAILS and not _CHORE_WORDS.isdisjoint(words)
    return not telling or (may_be_chore and bool(re.match(_CHORE, head)))


def is_request(event: Event) -> bool:
    return event.kind == "prompt" and not is_trivial(event.text)


def gist(prompt: str, limit: int) -> str:
    """The prompt, or as much of its own words as fits: pasted logs and code go first."""
    whole = " ".join(prompt.split())
    if len(whole) <= limit:
        return whole
    text = re.sub(r"…(?: …)+", "…", " ".join(_without_pasted(prompt).split()))
    if len(content_words(text[:_HEAD])) < 3:
        return "… " + whole[-limit // 2 :].split(" ", 1)[-1]  # all pasted: any words of the user's come last
    return shorten(text, limit)


def is_pasted(line: str) -> bool:
    """Whether a line is of code, a log or a terminal's output."""
    bare = line.strip()[:300]
    is_wordy = sum(char.isalpha() or char == " " or not char.isascii() for char in bare) >= 0.7 * len(bare)
    return not is_wordy or bool(re.match(_PASTED, bare))


def _without_pasted(prompt: str) -> str:
    lines, fenced = [], False
    for line in prompt[:_LONGEST].split("\n"):
        is_fence = line.strip().startswith("```")
        fenced ^= is_fence
        lines.append("\n…\n" if line.strip() and (fenced or is_fence or is_pasted(line)) else line)
    return "\n".join(lines)
