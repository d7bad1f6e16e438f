"""The fitted worth of each signal. `benchmarks/fit_weights.py` writes the files in weights/, in hundredths."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from itertools import repeat
from operator import mul
from pathlib import Path

from git_provenance.layers.passages.signals import Signals

FOLDER = Path(__file__).with_name("weights")
Weights = Mapping[str, int]


@cache
def load_weights(name: str) -> Weights:
    weights: Weights = json.loads((FOLDER / f"{name}.json").read_bytes())
    return weights


def log_odds(signals: Signals, weights: Weights) -> float:
    total: float = sum(map(mul, signals.values(), map(weights.get, signals, repeat(0))))
    return total / 100
