"""Fits the weights with which goals and reasons are picked, or measures them on repositories that were left out.

    python -m benchmarks.fit_weights EXAMPLES           # leaves out each owner's repositories in turn
    python -m benchmarks.fit_weights EXAMPLES --write   # fits on all, and replaces the package's weights

EXAMPLES is a folder of labelled commits, as `why_examples.py` describes them. It needs numpy and scipy.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from benchmarks.why_examples import holds, load_examples
from git_provenance.layers.passages import KINDS, Conversation, fitted_weights
from git_provenance.layers.why import pick_why

MODELS = ("goal", "reason", "kind")
# By group of signals: how far a weight is expected to stray from zero, in each of the models.
SPREAD = {
    "place": (0.15, 0.07, 0.08),
    "topic": (0.5, 0.4, 0),
    "shape": (0.2, 0.15, 0.1),
    "word": (0.15, 0.17, 0.3),
    "pair": (0.1, 0.13, 0.2),
    "sense": (0.3, 1, 2),
    "start": (0.2, 0.15, 0.2),
    "ending": (0, 0.2, 0.2),
    "asked": (0.2, 0.17, 0.2),
    "title": (0.2, 0.1, 0.3),
    "label": (0.2, 0.2, 0.5),
    "before": (0, 0.07, 0),
}
FEWEST_OWNERS = 5  # a signal that fewer have is somebody's habit, or somebody's private word
SMALLEST = {"goal": 2, "reason": 3, "kind": 8}  # hundredths; smaller weights change little and take time to load
CONSTANT = "place:any"  # every passage has it


class Table:
    """A row for each passage of each example, and a column for each signal."""

    def __init__(self, examples):
        rows, self.owner, self.case, self.is_goal, self.has_facts, self.facts = [], [], [], [], [], []
        owners = defaultdict(set)
        # A preview, a brief and a commit that opens the editor have no message yet, so each is also shown without.
        self.with_message = len(examples)
        shown = [(each, each.message) for each in examples] + [(each, "") for each in examples]
        for case, (example, message) in enumerate(shown):
            for passage, signals in Conversation(example.slice, message).signals.items():
                rows.append(signals)
                self.owner.append(example.owner)
                self.case.append(case)
                self.is_goal.append(example.is_labelled(passage, example.goal))
                self.has_facts.append(example.facts is not None)
                self.facts.append([f for f in example.facts or () if example.is_labelled(passage, f["quotes"])])
                for name in signals:
                    owners[name].add(example.owner)
        self.names = sorted(name for name in owners if len(owners[name]) >= FEWEST_OWNERS)
        column = {name: number for number, name in enumerate(self.names)}
        cells = [[(column[name], value) for name, value in row.items() if name in column] for row in rows]
        columns, values = zip(*(cell for row in cells for cell in row), strict=True)
        self.values = sparse.csr_array((values, columns, np.cumsum([0, *map(len, cells)])))
        self.owner, self.case, self.is_goal = map(np.array, (self.owner, self.case, self.is_goal))

    def fit(self, without=""):
        """The weights of each file, from all but one owner's commits."""
        used = self.owner != without
        is_fact = np.array([bool(facts) for facts in self.facts])
        importance = np.array([1 + any(fact["must"] for fact in facts) for facts in self.facts])
        kind = np.array([next((fact["kind"] for fact in facts), "") for facts in self.facts])
        has_message, has_goal = self.case < self.with_message, np.isin(self.case, self.case[self.is_goal])
        weights = {}
        for name, rows in {"goal": has_message, "goal-without-message": ~has_message}.items():
            rows = rows & used & has_goal
            weights[name] = self._fit("goal", rows, choice_loss(self.is_goal[rows], self.case[rows]))
        rows = used & np.array(self.has_facts) & (has_message | (self.case % 4 == 0))  # most commits have one
        weights["reason"] = self._fit("reason", rows, yes_or_no_loss(is_fact[rows], importance[rows]))
        rows = used & has_message & np.isin(kind, KINDS)
        return weights | {name: self._fit("kind", rows, yes_or_no_loss(kind[rows] == name)) for name in KINDS}

    def _fit(self, model, rows, loss):
        spread = np.array([SPREAD[name.partition(":")[0]][MODELS.index(model)] for name in self.names])
        spread[self.names.index(CONSTANT)] = 2
        values = (self.values[rows] @ sparse.diags_array(spread)).tocsr()

        def penalised(scaled):
            value, slope = loss(values @ scaled)
            return value + scaled @ scaled / 2, values.T @ slope + scaled

        best = optimize.minimize(penalised, 0 * spread, jac=True, method="L-BFGS-B", options={"maxiter": 60})
        hundredths = np.rint(100 * best.x * spread).astype(int).tolist()
        return {
            name: weight for name, weight in zip(self.names, hundredths, strict=True) if abs(weight) >= SMALLEST[model]
        }


def yes_or_no_loss(labels, importance=1):
    def loss(odds):
        return np.sum(importance * (np.logaddexp(0, odds) - labels * odds)), importance * (special.expit(odds) - labels)

    return loss


def choice_loss(labels, cases):
    """One passage of each case is chosen, and any that is labelled will do."""
    _, cases = np.unique(cases, return_inverse=True)

    def loss(odds):
        chance = np.exp(odds - odds.max())
        total, right = np.bincount(cases, chance), np.bincount(cases, chance * labels)
        return np.sum(np.log(total / right)), chance / total[cases] - chance * labels / right[cases]

    return loss


def judge(example, why):
    """For each measure, whether each of its trials held."""
    goal = why["intent"].get("goal", {}).get("text", "")
    if example.goal:
        yield "goal", holds(goal, example.goal)
    if example.facts is None:
        return
    unshown = list(example.facts)
    for reason in why["reasoning"][:5]:
        stated = [fact for fact in unshown if holds(reason["text"], fact["quotes"])]
        unshown = [fact for fact in unshown if fact not in stated]
        yield "useful", bool(stated)
    others = [goal, *(quote["text"] for quote in why["intent"].get("prompts", [])[:2] + why["caveats"][:2])]
    for fact in example.facts:
        if fact["must"]:
            yield "found", fact not in unshown or any(holds(text, fact["quotes"]) for text in others)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("examples", type=Path)
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    examples = load_examples(args.examples)
    table = Table(examples)
    if args.write:
        for name, weights in table.fit().items():
            text = json.dumps(weights, indent=0, ensure_ascii=False)
            (fitted_weights.FOLDER / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")
        return
    held, tried = Counter(), Counter()
    for owner in sorted({example.owner for example in examples}):
        weights = table.fit(without=owner)
        for example in (each for each in examples if each.owner == owner):
            for measure, result in judge(example, pick_why(Conversation(example.slice, example.message, weights.get))):
                held[measure] += result
                tried[measure] += 1
    for measure, count in tried.items():
        print(f"{measure}: {held[measure]} of {count}, {held[measure] / count:.0%}")


if __name__ == "__main__":
    main()
