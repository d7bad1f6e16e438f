"""A command for provenance.summarizer that keeps its requests, and answers as a test has told it to."""

import json
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

GOAL = "Add sales tax of 20% to the order total"
ROUNDING = "I'll round once at the end instead of per item, because rounding each item loses cents."


class StandInModel:
    def __init__(self, shop):
        self.folder = shop.path.parent / "model"
        self.folder.mkdir()
        shop.git("config", "provenance.summarizer", shlex.join([sys.executable, __file__, str(self.folder)]))
        self.answers()

    def answers(self, answer=None, *, meanwhile=""):
        """`<words>` in it becomes the number of the first sentence with those words. `meanwhile` is a shell line."""
        (self.folder / "answer").write_text(json.dumps({"goal": "<sales tax>"} if answer is None else answer))
        (self.folder / "meanwhile").write_text(meanwhile)
        return self

    @property
    def requests(self):
        return [path.read_text() for path in sorted(self.folder.glob("request-*"))]


def reason(words, kind="decision"):
    return {"sentence": f"<{words}>", "kind": kind}


def picked(record):
    return [each["text"] for each in record.get("reasoning", []) if each["how"] == "picked"]


def _answer(folder, request):
    def number(words):
        found = re.search(rf"^\[(\d+)\] .*{re.escape(words[1])}", request, re.M)
        return found[1] if found else "null"

    (folder / f"request-{time.time_ns()}").write_text(request)
    subprocess.run(["sh", folder / "meanwhile"], stdout=sys.stderr, check=True)
    print("Sure!\n```json\n" + re.sub(r'"<(.*?)>"', number, (folder / "answer").read_text()) + "\n```")


if __name__ == "__main__":
    _answer(Path(sys.argv[1]), sys.stdin.read())
