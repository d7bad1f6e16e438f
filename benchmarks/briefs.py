"""How small is `resume`'s brief, and does it point at what the session went on to edit?

    python benchmarks/briefs.py FOLDER [--show N]

FOLDER holds Claude Code transcripts, as .jsonl or .jsonl.xz. Each is cut at three points. For each cut, a scratch
repository gets the files that the session had touched so far, holding the lines that it had written.
"""

import argparse
import json
import lzma
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from git_provenance import agents
from git_provenance.agents.transcript import Transcript

CUTS = (0.25, 0.5, 0.75)  # of the way from its first edit to its last


def resume(lines, session, touched):
    """The brief as text and as facts, for a session of which only `lines` have been written."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        repo = home / "repo"
        transcript = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo)) / f"{session.id}.jsonl"
        transcript.parent.mkdir(parents=True)
        transcript.write_text(re.sub(re.escape(session.cwd) + r"(?![\w-])", str(repo), "\n".join(lines) + "\n"))

        def git(*args):
            env = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
            return subprocess.run(["git", *args], cwd=repo, env=env, capture_output=True, text=True, check=True).stdout

        for path, _ in touched:
            (repo / path).parent.mkdir(parents=True, exist_ok=True)
            (repo / path).touch()
        git("init", "-q")
        git("add", "-A", "--force")
        git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start")
        for path, event in touched:
            with (repo / path).open("a") as file:
                file.writelines(f"{line}\n" for line in event.added)
        return git("provenance", "resume"), json.loads(git("provenance", "resume", "--format", "json"))["brief"]


def trials(file):
    data = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
    session, lines = agents.read(Transcript(data=data)), data.decode(errors="replace").split("\n")
    inside = (e for e in session.events if e.kind in ("read", "edit") and e.path.startswith(session.cwd + "/"))
    touched = [(os.path.relpath(e.path, session.cwd), e) for e in inside if e.outcome == "done" and not e.source]
    edits = [event.at for _, event in touched if event.kind == "edit"]
    for share in CUTS if len(edits) > 1 else ():
        cut = edits[0] + 1 + int(share * (edits[-1] - edits[0] - 1))
        before = [(path, event) for path, event in touched if event.at <= cut]
        later = [path for path, event in touched if event.at > cut and event.kind == "edit"]
        text, facts = resume(lines[:cut], session, before)
        if later and facts:
            pointed = {pointer.partition(":")[0] for pointer in facts["pointers"]}
            yield text, len("\n".join(lines[:cut]).encode()), later, pointed, {path for path, _ in before}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="also print N of the briefs")
    args = parser.parse_args()
    rows = [row for file in sorted(args.folder.glob("*.jsonl*")) for row in trials(file)]
    if not rows:
        parser.error(f"{args.folder} has no transcript with edits")
    for text, *_ in rows[:: max(1, len(rows) // args.show)][: args.show] if args.show else ():
        print(text)
    sizes = [(len(text.encode()), size) for text, size, *_ in rows]
    wanted = sum(len(set(later)) for _, _, later, _, _ in rows)
    print(f"cuts: {len(rows)}")
    print(f"median brief: {statistics.median(brief for brief, _ in sizes):.0f} bytes, largest {max(sizes)[0]}")
    print(f"median transcript: {statistics.median(size for _, size in sizes):.0f} bytes")
    print(f"median share of the transcript: {statistics.median(brief / size for brief, size in sizes):.2%}")
    print(f"next file edited is pointed at: {sum(later[0] in pointed for _, _, later, pointed, _ in rows)}/{len(rows)}")
    print(f"files edited later that are pointed at: {sum(len(set(r[2]) & r[3]) for r in rows)}/{wanted}")
    print(f"files edited later that it had touched at all: {sum(len(set(r[2]) & r[4]) for r in rows)}/{wanted}")


if __name__ == "__main__":
    main()
