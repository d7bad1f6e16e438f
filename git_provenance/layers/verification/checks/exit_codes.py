"""Works out from a line's one exit code which of its commands ran, and what each of them returned."""

from __future__ import annotations

import re

from git_provenance.layers.verification.checks.command_tree import Chain, Node, Pipeline, chains
from git_provenance.layers.verification.checks.output_reader import find_lines

_HARMLESS = ("echo", "printf", "true", ":", "export", "set", "sleep", "pwd", "date", "unset", "")
_PASSES_THROUGH = ("head", "tail", "cat", "tee", "sort", "uniq", "wc", "cut", "tr", "sed", "awk")
_CD_FAILED = r".*\bcd:.*(?:[Nn]o such file or directory|can't cd to|[Nn]ot a directory).*"
_STATUS = r"\$\?|\$\{PIPESTATUS\[0\]\}|\$\{?pipestatus\[1\]\}?"
_SOME_FAILURE = -1  # a code that is known only not to be zero


def assign_exit_codes(root: Node, code: int | None, text: str) -> None:
    """Sets `ran` and `code` on every node, as far as the line's exit code and output show them."""
    lines = set(text.split("\n"))
    cd_failures = [match[0] for match in find_lines(_CD_FAILED, text)][:20]
    leaves = list(root.leaves())
    said = [echoed_text(node) for node in leaves]
    for node, words in zip(leaves, said, strict=True):
        if words and words in lines and said.count(words) == 1:
            node.shows_run = True
        elif node.step.program in ("cd", "pushd"):
            node.shows_failure = any(node.step.words[-1].rstrip("/") in line for line in cd_failures)
            node.shows_run = node.shows_failure
    _ExitCodeWalk(text, leaves).visit(root, True, code)


def echoed_text(node: Node) -> str:
    """What an `echo` prints, as far as that is written out."""
    if node.step.program != "echo" or node.writes:
        return ""
    return " ".join(word for word in node.step.words[1:] if word not in ("-e", "-n")).strip()


class _ExitCodeWalk:
    def __init__(self, text: str, leaves: list[Node]) -> None:
        self.text, self.leaves = text, leaves

    def visit(self, node: Node, ran: bool | None, code: int | None) -> None:
        if node.step.guarded and not node.body:
            ran, code = ran and None, None
        node.ran, node.code = (True if node.shows_run else ran), code
        if node.body:
            self._visit_list(chains(node.body), ran, code)

    def _visit_list(self, sequence: list[Chain], ran: bool | None, code: int | None) -> None:
        sequence = _under_errexit(sequence)
        for at, chain in enumerate(sequence):
            own = code if at == len(sequence) - 1 else self._reported_code(sequence[at + 1][0][0], chain, code)
            if chain[-1][-1].detached or not all(_always_fails([node]) for node in _exit_commands(chain[:-1])):
                own = None
            self._visit_chain(chain, ran, own)
            leaving = _exit_commands(chain)
            if leaving and not (code == 0 and all(_always_fails([node]) for node in leaving)):
                ran, code = ran and None, None  # the line may have ended here

    def _reported_code(self, node: Node, chain: Chain, code: int | None) -> int | None:
        """The exit code of `chain`, if `node`, which follows it, prints it or exits with it."""
        words, status = echoed_text(node), _STATUS
        if not node.step.words and len(node.step.env) == 1 and node.step.env[0].endswith("=$?"):
            name = re.escape(node.step.env[0][:-3])  # `rc=$?`, used later
            status = rf"\$\{{?{name}\b\}}?"
            if sum(one.step.env == node.step.env for one in self.leaves) > 1:
                return None
            final = self.leaves[-1].step
            if final.program == "exit" and re.fullmatch(status, final.words[-1]):
                return code
            node = next((one for one in self.leaves if re.search(status, echoed_text(one))), node)
            words = echoed_text(node)
        elif node.step.words in (["exit"], ["exit", "$?"]):
            return code
        parts = re.split(status, words)
        if len(parts) != 2 or "$" in "".join(parts):
            return None
        twins = [one for one in self.leaves if echoed_text(one) == words]
        printed = re.findall(rf"(?m)^{re.escape(parts[0])}(\d{{1,3}}){re.escape(parts[1])}$", self.text)
        if len(printed) != len(twins):
            return None
        value = int(printed[twins.index(node)])
        if "pipestatus" not in words.lower():
            return value
        if all(_always_succeeds(pipeline) for pipeline in chain[:-1]):
            chain[-1][0].code = value
        return None

    def _visit_chain(self, chain: Chain, ran: bool | None, code: int | None) -> None:
        joins = ["", *(pipeline[-1].step.then for pipeline in chain[:-1])]
        joins = [join if join == "||" else "&&" for join in joins]
        codes: list[int | None] = [None] * len(chain)
        # Backwards: `status` is what the chain had returned up to and including `at`.
        status = code
        for at in reversed(range(len(chain))):
            shown = _shows(chain[at], "shows_run")
            if joins[at] == "||":
                if shown or status:
                    codes[at], status = status, _SOME_FAILURE
                elif not (status == 0 and _always_fails(chain[at])):
                    status = None
            elif status == 0 or (shown and not _always_succeeds(chain[at])):
                codes[at], status = status, 0
            elif shown and not status:
                status = 0
            elif status and not _always_succeeds(chain[at]):
                before = [_succeeded(pipeline, None) for pipeline in chain[:at]]
                if False in before:
                    continue  # the output shows that an earlier one stopped the chain
                blamed = all(before) or _succeeded(chain[at], None) is False
                codes[at], status = (status, 0) if blamed else (None, None)
        # Forwards: `so_far` is whether the chain is still succeeding.
        so_far: bool | None = True
        for at, pipeline in enumerate(chain):
            runs = None if so_far is None else so_far == (joins[at] == "&&")
            known = codes[at] is not None and not _always_succeeds(pipeline)
            runs = True if known or _shows(pipeline, "shows_run") else runs
            if not known and not ran:
                runs = False if False in (ran, runs) else None
            self._visit_pipeline(pipeline, runs, codes[at])
            if runs is not False:
                worked = _succeeded(pipeline, codes[at])
                so_far = worked if runs else (False if worked is False and joins[at] == "&&" else None)

    def _visit_pipeline(self, pipeline: Pipeline, ran: bool | None, code: int | None) -> None:
        for at, node in enumerate(pipeline):
            rest = pipeline[at + 1 :]
            own = code if not rest else node.code
            if rest and node.pipefail and own is None:
                # 141 is SIGPIPE, which `head` causes by leaving early.
                blameless = code != 141 and all(one.step.program in _PASSES_THROUGH for one in rest)
                own = code if code == 0 or (at == 0 and blameless) else None
            self.visit(node, ran, own)


def _under_errexit(sequence: list[Chain]) -> list[Chain]:
    """After `set -e`, single pipelines that follow each other behave as if joined by `&&`."""
    merged: list[Chain] = []
    joining = False
    for chain in sequence:
        simple = len(chain) == 1 and chain[0][0].errexit and not chain[0][-1].detached
        simple = simple and not any(node.body or node.step.guarded for node in chain[0])
        if joining and (simple or all(pipeline[-1].step.then != "||" for pipeline in chain)):
            merged[-1] = merged[-1] + chain
        else:
            merged.append(chain)
        joining = simple
    return merged


def _exit_commands(chain: Chain) -> list[Node]:
    leaves = (leaf for pipeline in chain for node in pipeline for leaf in node.leaves())
    return [leaf for leaf in leaves if leaf.step.program in ("exit", "return")]


def _shows(pipeline: Pipeline, sign: str) -> bool:
    return any(getattr(leaf, sign) for node in pipeline for leaf in node.leaves())


def _always_succeeds(pipeline: Pipeline) -> bool:
    """Whether the pipeline returns 0 whatever happens."""
    node = pipeline[-1]
    if len(pipeline) > 1:
        return not node.pipefail and node.step.program in _PASSES_THROUGH
    if node.body:
        return all(_always_succeeds([leaf]) for leaf in node.leaves())
    if node.step.program in ("cd", "pushd", "source", "."):
        return not node.shows_failure
    return node.step.program in _HARMLESS


def _always_fails(pipeline: Pipeline) -> bool:
    words = pipeline[-1].step.words
    return words == ["false"] or (words[:1] == ["exit"] and words[-1].isdigit() and words[-1] != "0")


def _succeeded(pipeline: Pipeline, code: int | None) -> bool | None:
    if code is not None:
        return code == 0
    if _always_succeeds(pipeline):
        return True
    if len(pipeline) > 1 and not pipeline[0].pipefail:
        return None
    if _shows(pipeline, "shows_failure"):
        return False
    return True if _shows(pipeline, "shows_success") else None
