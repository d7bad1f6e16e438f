"""The contract that every agent's module meets, and the transcript that it is handed."""

from __future__ import annotations

import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, AnyStr, NamedTuple, Protocol

from git_provenance.agents import health
from git_provenance.errors import ProvenanceError
from git_provenance.session import Session
from git_provenance.text import count, encoding_of

Json = dict[str, Any]
LINE_LIMIT, SIZE_LIMIT = 64 * 2**20, 2**30
DEPTH_LIMIT = 200  # of JSON; Python cannot print or compare what is nested much deeper
LONG = 3_000_000  # bytes; a shorter transcript is always read whole
_ZSTD = b"\x28\xb5\x2f\xfd"
_UTF_8 = "utf-8-sig"
_BUFFER = 64 * 1024
_TOO_DEEP = f"nested more than {DEPTH_LIMIT} levels deep"


class TooLarge(ProvenanceError):
    pass


class TooDeep(TooLarge):
    def __init__(self, label: str = "JSON") -> None:
        super().__init__(f"{label} is {_TOO_DEEP} and was not read. Give the file that the agent wrote.")


class Stretch(NamedTuple):
    """Whole lines of a file."""

    line: int = 1  # the number of the first
    start: int = 0  # in bytes
    end: int = 2**62


class Part(NamedTuple):
    """As much of a long transcript as is wanted. Only for a file that a reader has listed in `Session.files`."""

    stretches: Sequence[Stretch]  # in order
    since: float  # a subagent's file that has not been written since then is not wanted,
    sources: Collection[str]  # unless it is one of these

    def wants(self, source: str, path: Path) -> bool:
        return source in self.sources or path.stat().st_mtime >= self.since - 2


@dataclass
class Transcript:
    """A file on disk, or bytes that came through a pipe and must never reach the disk."""

    path: Path | None = None
    data: bytes = b""  # read in place of the file, if there are both
    broken: list[int] = field(default_factory=list)  # lines that `records` had to skip
    session: str = ""  # which one is meant, where a file holds many
    count: int = 0  # the records that the last pass came upon
    part: Part | None = None
    too_long: set[int] = field(default_factory=set)  # lines that were skipped for it
    too_deep: set[int] = field(default_factory=set)

    @property
    def label(self) -> str:
        return str(self.path) if self.path else "the transcript on standard input"

    def wants(self, source: str, path: Path) -> bool:
        """Whether to read this other file of the session."""
        return not self.part or self.part.wants(source, path)

    def with_files(self, others: Mapping[str, Path]) -> dict[str, Path]:
        """For `Session.files`. Nothing, unless its lines are where they are in the file: UTF-8, not compressed."""
        if self.path is None:
            return {}
        with self._open() as stream:
            is_plain = isinstance(stream.raw, io.FileIO) and encoding_of(stream.peek(256)) == _UTF_8
        return {"": self.path, **others} if is_plain else {}

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, split at LF only: U+2028 and a lone CR are data."""
        with self._open() as stream:
            if (encoding := encoding_of(stream.peek(256))) != _UTF_8:
                text = io.TextIOWrapper(stream, encoding, errors="replace", newline="\n")
                yield from ((number, line) for number, _, line in self._split(text, Stretch(), "\n"))
                return
            for stretch in self.part.stretches if self.part else [Stretch()]:
                for number, start, line in self._split(stream, stretch, b"\n"):
                    yield number, line.decode("utf-8" if start else _UTF_8, errors="replace")

    def raw_lines(self, stretch: Stretch) -> Iterator[tuple[int, int, bytes]]:
        """Each line of a plain transcript, after its number and where it starts."""
        with self._open() as stream:
            yield from self._split(stream, stretch, b"\n")

    def _split(self, stream: IO[AnyStr], stretch: Stretch, newline: AnyStr) -> Iterator[tuple[int, int, AnyStr]]:
        number, at, end = stretch
        if at:
            stream.seek(at)
        cut = False  # within a line that is too long
        while at < end and (line := stream.readline(LINE_LIMIT)):
            if len(line) == LINE_LIMIT and not line.endswith(newline):
                cut = True
                self.too_long.add(number)
            else:
                if not cut:
                    yield number, at, line
                number, cut = number + 1, False
            if (at := at + len(line)) > SIZE_LIMIT:  # more than its size on disk let on
                raise self._too_large()

    def records(self) -> Iterator[tuple[int, Json]]:
        self.broken, self.count = [], 0
        for number, line in self.lines():
            try:
                record = _parsed(line.lstrip("\ufeff"))
            except TooDeep:
                self.too_deep.add(number)
                continue
            if isinstance(record, dict):
                self.count += 1
                yield number, record
            elif line.endswith("\n") and line.strip():  # without the LF it is still being written
                self.broken.append(number)

    def opening(self) -> list[Json]:
        """The first few records, or the whole of a file that is one JSON document on many lines."""
        lines = (line.lstrip("\ufeff") for _, line in self.lines() if line.strip())
        first = list(islice(lines, 5))
        if first and first[0].strip() == "{":
            first = ["".join((*first, *lines))]
        try:
            return as_dicts([_parsed(first[0])] if len(first) == 1 else [*map(loads, first)])
        except TooDeep:
            raise TooDeep(self.label) from None

    def warnings(self) -> list[str]:
        long = f"longer than {LINE_LIMIT // 2**20} MB"
        skipped = (("of broken JSON", self.broken), (long, self.too_long), (_TOO_DEEP, self.too_deep))
        return [
            f"{self.label}: skipped {count(len(lines), 'line')} {why}, starting at line {min(lines)}."
            for why, lines in skipped
            if lines
        ]

    @contextmanager
    def _open(self) -> Iterator[io.BufferedReader[Any]]:
        path = None if self.data else self.path
        try:
            size = path.stat().st_size if path else len(self.data)
            stream: io.BufferedReader[Any] = io.BufferedReader(
                io.FileIO(path) if path else io.BytesIO(self.data), _BUFFER
            )
        except OSError as error:
            raise ProvenanceError(f"cannot read {self.label}: {error.strerror}.") from None
        with stream:
            if size > SIZE_LIMIT:
                raise self._too_large()
            if not stream.peek(4).startswith(_ZSTD):
                yield stream
                return
            import zstandard

            try:
                reader: Any = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
                yield io.BufferedReader(reader, _BUFFER)
            except zstandard.ZstdError:
                raise ProvenanceError(f"cannot read {self.label}: its zstd compression is damaged.") from None

    def _too_large(self) -> ProvenanceError:
        return TooLarge(f"{self.label} is larger than {SIZE_LIMIT // 2**30} GB and was not read. Start a new session.")


class Format(Protocol):
    """A kind of transcript."""

    def recognises(self, transcript: Transcript) -> bool:
        """Judge by the first few lines."""

    def read(self, transcript: Transcript) -> Session:
        """Skip what is unknown or odd: one strange line must not lose the session."""


class Agent(Format, Protocol):
    """A format whose files we can find on this machine."""

    NAME: str

    def current_id(self, env: Mapping[str, str]) -> str | None:
        """The session whose shell has this environment."""

    def with_prefix(self, prefix: str) -> Iterable[Stored]:
        """The sessions of any project whose id starts so."""

    def near(self, roots: Sequence[str], since: float) -> Iterable[Stored]:
        """The sessions active since then that may have started in, below or above one of the roots."""


@dataclass(frozen=True)
class Stored:
    """A session on disk, not read yet. A database or a history file holds many, which `id` tells apart."""

    agent: Agent
    id: str
    path: Path
    modified: float

    def read(self, part: Part | None = None) -> Session:
        session = read_as(self.agent, Transcript(self.path, session=self.id, part=part))
        session.id = self.id
        return session


def read_as(reader: Format, transcript: Transcript) -> Session:
    """With a warning for each sign that the format is no longer the one that the reader knows."""
    transcript.broken, transcript.count = [], 0  # telling its format took passes of other readers
    try:
        session = reader.read(transcript)
    except ProvenanceError:
        raise
    except Exception as error:  # one such session must not hide the others; the message might quote it
        raise ProvenanceError(
            health.changed_format(transcript.label, f"unreadable ({type(error).__name__})")
        ) from error
    session.gaps = sorted({*transcript.broken, *transcript.too_long, *transcript.too_deep})
    found = health.symptoms(session, transcript.count)
    session.warnings += [health.changed_format(transcript.label, symptom) for symptom in found]
    return session


# No transcript format is a stable API, so any value may have any type. These read one as what we expect.


def loads(source: str) -> Any:
    try:
        return _parsed(source)
    except TooDeep:
        return None


def _parsed(source: str) -> Any:
    try:
        value = json.loads(source)
    except RecursionError:
        raise TooDeep from None
    except ValueError:
        return None
    if len(source) > 2 * DEPTH_LIMIT and source.count("{") + source.count("[") > DEPTH_LIMIT:
        level, depth = [value], 0
        while level := [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]:
            level, depth = [*chain.from_iterable(level)], depth + 1
        if depth > DEPTH_LIMIT:
            raise TooDeep
    return value


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dicts(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_int(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 2**53 else None


def joined_text(content: object) -> str:
    """A string, or the text of a list of content blocks."""
    if isinstance(content, str):
        return content
    blocks = (item if isinstance(item, str) else as_text(as_dict(item).get("text")) for item in as_list(content))
    return "\n".join(filter(None, blocks))


def arguments_text(arguments: Json) -> str:
    """A tool's arguments as `name: value` lines. Unescaped, so that the scrubber sees what a reader would."""
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )
