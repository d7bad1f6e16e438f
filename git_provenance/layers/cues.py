"""The English wording that marks a sentence as a reason, or as noise."""

from __future__ import annotations

from git_provenance.layers.phrases import Phrases, any_phrase, opening_phrase

# Signs of a reason.

REJECTION = any_phrase(
    r"""
    rejected (?:it|that|this|because) ; (?:I|we) (?:also |first )?(?:rejected|considered|tried|avoided) ; ruled out
    decided (?:against|not) ; overkill ; (?:not|isn't|wasn't) worth ; (?:would|will) be over-?engineer\w+ ; ^declined
    (?:wouldn't|would not) (?:work|scale|help) ; (?:won't|will not) (?:scale|help|work (?:here|because|since))
    (?:would|'d) (?:\w+ )?(?:break|require|introduce|force|complicate|mean) ; would be (?:too|risky|slower|worse)
    (?:I|we) (?:didn't|did not|won't) (?:use|add|change|touch|go) ; too (?:complex|heavy|fragile|invasive|risky)
    """
)
DIAGNOSIS = any_phrase(
    r"""
    root cause ; caused by ; turn(?:s|ed) out ; off[- ]by[- ]one ; (?:that's|that is|which is|this is) why
    (?:the|real|actual|core|main|underlying) (?:issue|problem|bug|cause|reason|culprit) (?:here )?(?:is|was|comes|came)
    the (?:gap|failure|challenge|catch) (?:is|was|comes|came)
    (?:fail\w*|broke|breaks?|happen\w+|occur\w*|crash\w*|hang\w*|flak\w+) (?:\S+ ){0,5}(?:because|since|due to)
    (?:n't|not) work\w* (?:because|since) ; (?:real|same|a) bug:
    """
)
CONTRAST = any_phrase(r"instead ; rather than ; in favou?r of ; as opposed to ; (?<=, )not (?!just|only)\S+")
CHOICE = any_phrase(
    r"""
    decided ; chose ; opted ; (?:went|go|going|stick|sticking) with ; settled on ; trade-?offs? ; I(?:'d)? recommend
    deliberate(?:ly)? ; intentional(?:ly)? ; on purpose ; by design ; source of truth ; I(?:'ll)? assumed?
    (?:the|simpl\w+|clean\w+|best|better|right|correct|proper|safe\w+) (?:fix|solution|approach|option|way) (?:is|was)
    fix(?:ed)? (?:this|it|that) by ; ^by \w+ing ; key (?:insight|point)
    """
)
COMMITMENT = any_phrase(
    r"""
    (?:I'll|I will|we'll|let's|let me) (?:just |also )?(?:use|keep|extract|reuse|switch|replace|move|simplify|revert)
    (?:I'll|I will|we'll) (?:just |also )?(?:drop|skip|leave|make|store|treat) ; I (?:kept|left|used)
    (?:we|I) need (?:a|an) ; needs? to (?!check|see|look|read|find|update|understand|verify|run|fix|add|be\b)\w+
    (?:should|must) (?:\w+ly |also |not |never |only |always )?(?!be\b|I\b|work|pass|now|have|still|show)\w+
    (?:moved|changed|switched) .{0,80}\bfrom .{1,60} to ; replac(?:e|ed|es|ing) .{1,80} with
    """
)
FAULT = any_phrase(
    r"""
    (?:was|were|is|are|gets?|got) (?:not|never|only|always|still|silently|incorrectly) \w+(?:ed|ing|set|run)
    (?:wasn't|weren't|isn't|aren't) (?:being )?\w+(?:ed|ing|set) ; (?:was|were|is|are) (?:missing|wrong|stale|lost)
    (?<!I )(?:doesn't|didn't|does not|did not|can't|cannot|couldn't|won't) (?!need|seem|see|matter|think|affect)\w+
    still \w+ing ; (?:only|never|still) (?!this|its|as|is|was|has|needs|pass|works)[a-z]+s
    caus(?:es?|ed|ing) ; (?:leads?|led) to ; would fail
    result(?:s|ed|ing) in ; incorrectly ; silently ; wrongly ; rac(?:e|y|ed) ; deadlock\w* ; leak(?:s|ed|ing)?
    returns early ; breaks ; broke ; shadow(?:s|ed) ; overwr(?:ites|ote|itten) ; ignore[sd] ; swallow(?:s|ed)
    corrupt\w* ; fails ; crashe[sd] ; panics ; overflow\w* ; blocks ; lose?[st] ; forever ; twice ; mismatch\w*
    """
)
EDGE = any_phrase(
    r"""
    (?:edge|corner|special) cases? ; even (?:if|when) ; f[ae]ll(?:s|ing)? ?back ; gracefully ; backwards?[- ]compat\w*
    (?:if|when) (?:\S+ ){1,4}(?:is|are) (?:empty|missing|nil|null|none|unset|absent|zero|negative)
    only (?:\S+ ){0,5}(?:if|when) ; unless ; in case ; (?:go|be|become)s? negative ; non-fatal
    """
)
CAUSE = any_phrase(
    r"""
    because ; since(?! (?:the last|then|\d)) ; due to ; otherwise ; so that ; now that ; in order to
    to (?:avoid|prevent|ensure|keep|preserve|allow|reduce|cover|support|match|stop|guarantee|protect|save|stay)
    """
)
CONSEQUENCE = any_phrase(
    r"""
    so(?! (?:far|I|let|on|much|many)\b) ; therefore ; without (?:any|\w+ing) ; but ; however ; whereas
    (?:which|this|that|it) (?:means|meant|ensures|prevents|avoids|allows|keeps|makes|lets|leaves|eliminates|way|\w+les)
    (?:avoid|prevent|ensur|preserv|eliminat)(?:e?s|ing) ; ^(?:if|when|once) [^,]{10,120},(?= )
    """
)
MERIT = any_phrase(
    r"""
    no longer ; previously ; supersed\w+ ; already ; by default ; redundant ; unnecessary ; unused ; dead code
    duplicat\w+ ; copy-pasted ; no need ; (?:don't|doesn't) need ; simpler ; cleaner ; safer ; cheaper ; faster
    more (?:robust|reliable|accurate) ; consistent with ; (?:same|existing|established) (?:pattern|convention)
    only (?:used|called|needed) ; (?:is|are) (?:safe|harmless|enough) ; before \w+ing
    """
)

# In a user's words.
CONSTRAINT = any_phrase(
    r"""
    (?:^|(?<=[,;:-] )|(?<=but )|(?<=and )|(?<=please )|(?<=we ))(?:do not|don't|dont|never) (?!see|know|have|worry)\w+
    must(?:n't| not)? ; avoid ; make sure ; be careful ; instead ; rather than ; keep (?:it|the|this|them) ; no new
    without \w+ing ; shouldn't ; should (?:not|never|only|always) ; (?<=, )no \w+ ; (?:only|always) use ; can't we
    please use ; let's (?:just )?(?:use|go with|drop|keep|not) ; (?:I|we) (?:don't|do not) (?:want|like|need)
    (?:I|we)(?:'d| would)? (?:prefer|want|replace|rather) ; I think (?:we should|option|[a-d1-4](?=\W)) ; ^use
    (?:has|have|needs?) to (?:be|stay|work) ; what if we ; (?<=, )but not ; ^(?:no|nope), \w+ \w+ \w+
    """
)

# What a heading, a lead-in or a label such as "Root cause:" says about the words under it.
TITLES: tuple[tuple[str, Phrases], ...] = (
    ("rejected", any_phrase("rejected ; alternatives? considered ; why not ; not doing ; won't fix ; ^alternatives?")),
    ("root-cause", any_phrase("causes? ; problems? ; bugs? ; diagnosis ; what (?:went|was) wrong ; ^(?:the )?issue")),
    ("edge-case", any_phrase("edge cases? ; caveats? ; limitations? ; gotchas?")),
    ("constraint", any_phrase("constraints? ; non-goals? ; invariants?")),
    ("decision", any_phrase("decisions? ; rationale ; why ; approach ; design ; solution ; fix ; insights? ; context")),
    ("decision", any_phrase("reason ; recommendation ; trade-?offs? ; skipped ; out of scope")),
)
CHORE_TITLE = any_phrase(
    r"""
    verification ; validation$ ; test plan ; testing$ ; next steps? ; files to ; usage ; to test ; strengths ; example
    scenario ; would you ; want me ; should (?:I|we) ; remaining ; expected
    """
)

# A short sentence that tells what the next one is.
FOUND = any_phrase(
    r"""
    (?:see|found|understand|here's|that's|there's|is) the (?:\w+ )?(?:issue|problem|bug|cause|culprit) ; found it
    (?:real|valid|confirmed) (?:bug|issue) ; that explains ; bug (?:is )?confirmed
    """
)
AGREED = any_phrase(r"you're (?:\w+ )?right ; (?:good|valid|fair|great) (?:point|catch|call) ; makes sense ; got it")

# Signs of noise.

NARRATION = opening_phrase(
    r"""
    let me(?! (?:just |also )?(?:use|keep|extract|reuse|switch|replace|simplify|revert|fix (?:this|it) by))
    let's (?:see|check|look|read|run|start|try|verify) ; the user(?:'s)? ; (?:they|user) (?:want|said|ask)\w*
    I(?:'ll| will| need to| should| can| want to) (?:\w+ )?(?:check|look|read|run|try|verify|see|search|find|re-?run)
    I(?:'ll| will| need to| should| can) (?:\w+ )?(?:examine|investigate|explore|review|understand|wait|mark|explain)
    I(?:'ll| will| need to| should| can) (?:\w+ )?(?:commit|ask|inspect|confirm|open|push|reply|respond|present|think)
    I(?:'m| am) (?!going to|using|keeping|switching|choosing|leaving|sticking)\w+ing ; here(?:'s| is| are)
    (?:would|do) you ; want me ; should I ; you (?:can|should|could|may|might) ; if you ; hmm+ ; check ; verify ; run
    (?:check|read|runn|search|inspect|verify|review|explor|look)ing ; I(?:'m| am) \w+ly \w+ing
    """
)
GUESS = any_phrase(
    r"""
    maybe ; perhaps ; might ; probably ; possibly ; likely ; not sure ; wait(?=\s?[,—-]) ; seems? ; I (?:bet|suspect)
    (?:we|I|you) could ; may be ; could be ; I wonder ; the user (?:wants?|is|said|asked|flagged) ; let me ; unclear
    """
)
TAKES_BACK = opening_phrase(
    r"""
    wait ; hmm+ ; no, ; actually,? (?:no|wait|that|it|looking|I was) ; on second thought ; scratch that ; I was wrong
    that(?:'s| is| was) (?:not (?:it|right|the)|wrong) ; my (?:earlier|previous|first) \w+ was ; never mind
    """
)
ROUTINE = any_phrase(
    r"""
    tests? (?:\w+ )?pass\w* ; lint\w* ; nolint ; noqa ; (?:unused|missing|the|those|an|X) imports?
    (?:is|are) (?:\w+ )?imported
    gofmt ; prettier ; formatting ; compil(?:e|es|ation) ; pre-existing ; unrelated ; sandbox ; diagnostics?
    (?:n't|not|it|already) imports? ; tests? (?:were )?not run ; (?:n't|not) run ; syntax errors?
    (?:is|are) now unused ; unused (?:\w+ )?(?:variable|param\w*) ; (?:already|was|own) declar\w+ ; call sites
    """
)
HOUSEKEEPING = any_phrase(
    r"""
    (?:committed|pushed) (?:as|to|and) ; (?:force-)?pushed ; rebas(?:e|ed|ing) (?:onto|on) ; (?:un)?staged changes
    (?:updated?|created?|opened?) (?:the |a )?(?:draft )?(?:PR|pull request) ; repl(?:y|ied) to ; working tree
    """
)
