"""What kind of thing a prompt is, and its gist."""

from __future__ import annotations

import re

from git_provenance.core.text import shorten
from git_provenance.layers import foreign_cues
from git_provenance.layers.markdown_blocks import blocks
from git_provenance.layers.phrases import any_phrase, opening_phrase
from git_provenance.layers.sentences import content_words, sentences

PLAN = re.compile(r"\s*+(?:Implement the following plan:\s*+|(?=# ))")  # a plan begins with its title
HEAD = 2000  # a prompt is judged by this many characters
_LONGEST = 200_000

# A prompt made only of these words moves the session along without saying what to build.
_FILLER = frozenset(
    """a again agree agreed ahead all alright also and approved awesome both branch but can carry change changes
    commit committed continue cool could create description do done draft everything excellent feature fine first
    for force go going good got great ha have i implement implementation is it it's its just keep know let let's
    lets lgtm like look looks main make master me message new next nice no nope now of ok okay on one onto open
    option options origin our perfect plan please pls pr proceed pull push pushed rebase request rerun resume retry
    right run so sound sounds stage start sure test tests thank thanks that that's the them then these this those
    thx to try up update us we what with work works yea yeah yep yes you yup hi hello hey hmm
    ja si sí oui sim da да ок vale danke gracias merci bitte weiter mach continúa continua continuer давай спасибо
    por favor vas y продолжай はい お願いします 続けて コミットして ありがとう 好 好的 是 是的 可以 继续 提交 谢谢
    네 예 응 계속""".split()
)
_CHORE = any_phrase(
    r"""
    (?:commit|push|rebase|squash|amend|pull)(?! (?:hook|mess|fail|is\b|notif|request|the \w+ (?:out|into|up)\b))
    (?:create|open|update|make|mark) (?:a|the) (?:draft |new )?(?:pr|pull request|branch)
    (?:rename|switch) the branch ; (?:reply|respond) (?:\w+ )?to (?:\w+ ){0,3}(?:comment|thread)s?
    """,
    r"^\W*+(?:(?:yes|yeah|yep|ok|okay|good|great|now|then|and|please|can|could|you|we|let'?s|git|just)\W++){0,8}",
)
_ANSWER = any_phrase(
    r"""
    yes ; yeah ; yep ; no(?=[,.! ]*(?:[,.!]|$)) ; nope ; sure ; all good ; agreed ; both ; [a-d][.),:] ; \d{1,2}[.),:]
    \d{1,2} (?:is|seems|sounds|and|please) ; option \w ; I think ; I(?:'d)? prefer ; (?:let'?s )?go with
    let'?s (?:do|keep|implement) ; .{0,40}\blet'?s (?:proceed|go)
    """,
    r"^\W*+",
)
_CLARIFIES = any_phrase("I meant ; what I (?:mean|asked) ; to clarify ; as I said")
_POINTS_BACK = any_phrase(
    r"it ; them ; those ; these ; both ; above ; (?:this|that)(?=\W*+$| (?:and|but|for|in|too)\b)"
)
_REQUEST = opening_phrase(
    r"""
    add ; fix ; make ; implement ; create ; remove ; delete ; update ; change ; refactor ; rename ; move ; write
    ensure ; address ; replace ; support ; extract ; migrate ; build ; improve ; convert ; investigate ; debug ; help
    check ; review ; bump ; upgrade ; document ; clean ; split ; port ; optimi[sz]e ; enable ; disable ; show ; set
    """
)
_WISH = any_phrase(
    r"""
    (?:can|could|would) (?:you|we)(?! (?:tell|explain)) ; please ; let'?s ; I(?:'d| would)? (?:like|want|need)
    we (?:need|should|have to|want)
    """
)
_QUESTION = opening_phrase(
    "what ; why ; how ; where ; which ; who ; is ; are ; was ; were ; does ; did ; do (?:we|you)"
)
# Pasted terminal output, logs and stack traces.
_PASTED = r"""[^\s@]+@\S+ .*[%$] |[$%❯>] \S+ -|\d{4}-\d\d-\d\d|\[?\d\d:\d\d:\d\d|[{}\[]|at \S+ \(|File \""""
_TITLE_LABEL = r"^(?:Implementation )?Plan: *"


def is_trivial(prompt: str) -> bool:
    """Whether the prompt says nothing about what to build: "yes", "commit this", "rebase onto main"."""
    words = re.findall(r"[\w']+", prompt[:HEAD].lower().replace("’", "'"))
    if all(word in _FILLER or word.isdigit() or (len(word) == 1 and word.isascii()) for word in words):
        return True
    return len(words) <= 20 and bool(_CHORE.match(prompt[:HEAD]))


def is_reply(prompt: str) -> bool:
    """Whether the prompt means little without what was said before."""
    head = prompt[:HEAD]
    size = len(content_words(head))
    if _CLARIFIES.search(head[:200]):
        return True
    if size <= 14 and any(_ANSWER.match(paragraph) for paragraph in head.split("\n\n")):
        return True
    is_name = head.isascii() and len(head.split()) == 1 and not head.startswith("/")
    pronoun = _POINTS_BACK.search(head)  # early in a prompt, it can only stand for something said before
    return is_name or bool(pronoun and (size <= 5 or (size <= 8 and pronoun.start() < 12)))


def is_question(prompt: str) -> bool:
    """Whether the prompt only asks to be told something."""
    said = sentences(prompt[:HEAD])
    asks = all(sentence.endswith(("?", "？")) or _QUESTION.match(sentence) for sentence in said)
    return asks and not _WISH.search(prompt[:HEAD])


def stands_alone(prompt: str) -> bool:
    """Whether the prompt sets a task of its own, and does not just ask about or add to the one under discussion."""
    if PLAN.match(prompt) or prompt.startswith("/"):
        return True
    head = prompt[:HEAD]
    if len(content_words(head)) >= 22:
        return True
    asks = _WISH.search(head) or any(map(_REQUEST.match, sentences(head))) or foreign_cues.REQUEST.search(head)
    return bool(asks) and not is_reply(prompt)


def gist(prompt: str, limit: int) -> str:
    """The prompt, or as much of its own words as fits: a plan's title and opening, a paste's question."""
    if plan := PLAN.match(prompt):
        return shorten(_plan_gist(prompt[plan.end() :]), limit)
    whole = " ".join(prompt.split())
    if len(whole) <= limit:
        return whole
    text = re.sub(r"…(?: …)+", "…", " ".join(without_pasted(prompt).split()))
    if len(content_words(text[:HEAD])) < 3:
        return "… " + whole[-limit // 2 :].split(" ", 1)[-1]  # all pasted: any words of the user's come last
    # A request that follows a long account must not be lost to the cut.
    last = sentences(prompt[-HEAD:].strip())[-1:]
    if len(text) > limit and last and len(last[0]) < limit // 4 and (_REQUEST.match(last[0]) or _WISH.search(last[0])):
        return f"{shorten(text, limit - len(last[0]) - 1)} {last[0]}"
    return shorten(text, limit)


def _plan_gist(plan: str) -> str:
    parts = blocks(plan)
    title = [re.sub(_TITLE_LABEL, "", part.text) for part in parts[:1] if part.kind == "heading"]
    first = next((part.text for part in parts if part.kind != "heading"), "")
    opening = [sentence for sentence in sentences(first)[:1] if not (title and sentence.endswith(":"))]
    return " … ".join(filter(None, title + opening))


def without_pasted(prompt: str) -> str:
    """The prompt with `…` in place of each line of code, log or terminal output."""
    lines, fenced = [], False
    for line in prompt[:_LONGEST].split("\n"):
        bare = line.strip()[:300]
        fenced ^= bare.startswith("```")
        wordy = sum(char.isalpha() or char == " " or not char.isascii() for char in bare) >= 0.7 * len(bare)
        pasted = bare and (fenced or bare.startswith("```") or not wordy or re.match(_PASTED, bare))
        lines.append("\n…\n" if pasted else line)
    return "\n".join(lines)
