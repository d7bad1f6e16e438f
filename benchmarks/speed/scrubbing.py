"""The scrubber against detect-secrets' own file scan, and on repetitive text.

Ordinary text is the code and comments that the other benchmarks' transcripts are made of. No part of it comes twice.
Against detect-secrets, both read one file in a process of their own; what each takes for a file of one line is
subtracted, or this would measure how fast Python starts.

Repetitive text is one unit repeated to 200 kB. The units are the words and signs that the rules react to, whole
secrets, and the slowest that a random search over such pieces found. Each text is scrubbed with the patterns
compiled and no value remembered, and only that call is timed. The slowest is then timed as a whole process too.
"""

import gc
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

from benchmarks.speed.bench import Bench, Cost, Row, against, ms
from benchmarks.speed.work import library
from git_provenance.scrub.scrubber import Scrubber

SIZE = 200_000
_SCAN_FILE = """
import sys
from detect_secrets.core.scan import scan_file
from detect_secrets.settings import default_settings
with default_settings():  # which do not include asking a vendor whether a secret is live
    list(scan_file(sys.argv[1]))
"""
_NOISE = "Zq8Xv3Kp7Wm2Rt9Yb4Nc6Hd1Jf5Lg0SxQw"
UNITS = (
    *"a A 0 aA0 ` \" ' \\ / - _ . : = @ $ ( [ < | , é 密".split(),
    *(" ", "\n", "\t", "a ", "a\n", "\\n", "\\u0041", "\x1b[0m", "[REDACTED:", "[REDACTED:secret]"),
    *"key key= key: pw= password password= password: token=a, secret\" 'key', <key> api_key=x& --token".split(),
    *("key ", "key" + " " * 999, "password ", "password is ", "the token is a ", " as the key", "password\n"),
    *("password,a\n", "| token ", "kind: Secret\ndata:\n  key: ", "密码是", "passwort ist "),
    *"eyJa. sk- ghp_ AKIA xoxb-1- ap1 :// ://a: ://a:b@ a@ a@b. @tcp( :5432: $2a$10$ cookie: ?sig= login(".split(),
    *("curl ", "curl -u ", "mysql -p", "login -p ", "echo a | login ", "zip ", "http -a ", "bearer ", "basic "),
    *("/home/", "/home/a ", "-Users-", "C:\\Users\\", "BEGIN PRIVATE" + " KEY\n", "END PRIVATE" + " KEY\n"),
    *("a@b.org ", "password=hunter22 ", f"key={_NOISE}\n", f"gh{'p'}_{_NOISE}ab ", _NOISE, f"{_NOISE}\n"),
    *("56789:", "zip ' ", "curl -u", "pw=az", "://a:b@|IN", "password=ap1api_key=x&", "password:\n  hun@r2bc "),
    *("login -p **Password**: `hunter22`", "密码是password=[REDACTED:hunter22]", "e password is 密码是unter22."),
)


def ordinary() -> str:
    return "\n".join(library())


def repeated(unit: str) -> str:
    return unit * (SIZE // len(unit.encode())) + " end"


def scrub_cost(text: str) -> Cost:
    Scrubber(home="/home/ann").scrub(text[:2000])  # compiles the patterns
    _forget_values()
    gc.disable()  # the command hardly collects either
    try:
        began = time.process_time()
        Scrubber(home="/home/ann").scrub(text)
        seconds = time.process_time() - began
    finally:
        gc.enable()
    return Cost(seconds, seconds)


def _forget_values() -> None:
    """Empties the rules' bounded caches. The unbounded ones hold patterns."""
    for name, module in sys.modules.items():
        if name.startswith("git_provenance.scrub."):
            for function in vars(module).values():
                if hasattr(function, "cache_info") and function.cache_info().maxsize:
                    function.cache_clear()


def _command(bench: Bench, text: str) -> Callable[[], Cost]:
    return partial(bench.time, bench.folder, "git", "provenance", "scrub", stdin=text)


def _against_file_scan(bench: Bench) -> Row:
    trials = []
    for name, text in (("long.txt", ordinary()), ("short.txt", "Nothing to see.\n")):
        (bench.folder / name).write_text(text)
        trials.append(_command(bench, text))
        trials.append(partial(bench.time, bench.folder, sys.executable, "-c", _SCAN_FILE, name))
    ours, ours_idle = bench.side_by_side(*trials[::2])
    theirs, theirs_idle = bench.side_by_side(*trials[1::2], rounds=min(bench.rounds, 3))
    measured = (
        f"{len(ordinary()) // 1000} kB in {ms(ours.cpu)} CPU, {ms(ours_idle.cpu)} of it to start; "
        f"detect-secrets {ms(theirs.cpu)} and {ms(theirs_idle.cpu)}"
    )
    ratio = (theirs.cpu - theirs_idle.cpu) / (ours.cpu - ours_idle.cpu)
    return Row("Scrubbing, against detect-secrets' file scan", measured, ratio, at_least=50)


def _repetitive(bench: Bench) -> Iterator[Row]:
    trials = [partial(scrub_cost, text) for text in (ordinary()[:SIZE], *map(repeated, UNITS))]
    with patch.dict(os.environ, bench.env, clear=True):  # keeps the scrubber's cache out of the user's home
        base, *costs = (cost.cpu for cost in bench.side_by_side(*trials, rounds=min(bench.rounds, 3)))
    worst, unit = max(zip(costs, UNITS, strict=True))
    measured = f"{ms(worst)} CPU for `` {ascii(unit).replace('|', '¦')} ``; ordinary text {ms(base)}"
    over = sum(cost > 10 * base for cost in costs)
    measured += f"; the median kind {ms(statistics.median(costs))}; {over} kinds over 10x"
    yield Row(f"Scrubbing 200 kB of repetitive text, worst of {len(UNITS)} kinds", measured, worst / base, at_most=10)
    whole = bench.side_by_side(_command(bench, repeated(unit)), _command(bench, ordinary()[:SIZE]))
    yield against("The same text through `git provenance scrub`", *whole, 10, "ordinary text")


def measure(bench: Bench) -> Iterator[Row]:
    yield _against_file_scan(bench)
    yield from _repetitive(bench)
