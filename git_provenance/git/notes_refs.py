"""The names of our refs."""

from __future__ import annotations

RECORDS_REF = "refs/notes/provenance"
SLICES_REF = "refs/notes/provenance-transcripts"
CHECKPOINTS_REF = "refs/notes/provenance-checkpoints"
FETCHED_REFS = "refs/notes-remote"  # then the remote's name. Outside refs/notes, so that nothing shows or pushes it
