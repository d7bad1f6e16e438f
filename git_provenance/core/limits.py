"""Limits on which the quick test for a hand-made commit and the full pipeline must agree."""

from __future__ import annotations

MOVES_SINCE_RESET = 5  # the work of a reset commit may come back as several commits
UNCOMMITTED_WORK_SECONDS = 30 * 86400  # work may wait for its commit as long as agents keep transcripts by default
TURN_OVER_AFTER_SECONDS = 86400  # an agent that has been silent for this long will add nothing to its last commit
COARSEST_FILE_TIME = 2  # seconds; some file systems keep times in steps of this size
