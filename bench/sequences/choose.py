#!/usr/bin/env python3
"""Chooses the tuned engine's superinstructions from what the workloads run, and rewrites sequences.def."""
import argparse
import math
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import ROOT, Bench  # noqa: E402

Run = tuple[str, ...]
TUNE = ROOT / "vm" / "tune" / "run"
PAIRS, TRIPLES = 1050, 750
# Whole programs are the better guide to what games do.
WEIGHTS = {"vm": 1, "programs": 3}
HEADING = """// FABULA_SEQUENCE(Kind...): runs of operations that get one handler, and so one dispatch.
// Written by bench/sequences/choose.py, from how often each comes up in the workloads of bench/vm and bench/programs.

"""


def shares(bench: Bench) -> dict[Run, float]:
    """How much of a workload's operations start each run, summed over the workloads."""
    fabula, counter = bench.fabula(), bench.program("bench_sequences")
    total: dict[Run, float] = defaultdict(float)
    for source in sorted(path for folder in WEIGHTS for path in (ROOT / "bench" / folder).iterdir()):
        if source.suffix in (".lua", ".play"):
            continue
        bench.time([fabula, "build", source, "-o", "workload.fbc"])
        lines = [line.split() for line in bench.time([counter, "workload.fbc"]).output.splitlines()]
        counts = Counter({tuple(words[1:]): int(words[0]) for words in lines})
        operations = sum(count for run, count in counts.items() if len(run) == 1)
        for run, count in counts.items():
            total[run] += WEIGHTS[source.parent.name] * count / operations
    return total


def choose(seen: dict[Run, float]) -> list[Run]:
    """Other programs combine the same operations in other ways, so a run also counts for how common its parts are."""
    inline = set(re.findall(r"^FABULA_STEP\((\w+)\)", (TUNE / "steps.hpp").read_text(encoding="utf-8"), re.MULTILINE))
    weights = {run: math.sqrt(share) for run, share in seen.items() if len(run) > 1 and inline.issuperset(run[:-1])}
    met = [run for run in weights if len(run) == 2]
    leading: dict[str, float] = defaultdict(float)
    following: dict[str, float] = defaultdict(float)
    for run in met:
        leading[run[0]] += weights[run]
        following[run[1]] += weights[run]
    scale = sum(leading.values())
    pairs: dict[Run, float] = {
        (first, second): weights.get((first, second), 0) + 6 * leading[first] * following[second] / scale
        for first in leading for second in following}
    likely = best(pairs, PAIRS)
    triples: dict[Run, float] = {
        (*head, tail[1]): weights.get((*head, tail[1]), 0) + 4 * pairs[head] * pairs[tail] / leading[tail[0]]
        for head in likely for tail in likely if head[1] == tail[0]}
    return sorted(likely + best(triples, TRIPLES))


def best(scores: dict[Run, float], count: int) -> list[Run]:
    return sorted(scores, key=lambda run: (-scores[run], run))[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder (default: build)")
    parser.add_argument("--no-build", action="store_true", help="use the programs as they are")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        chosen = choose(shares(Bench(options.build.resolve(), Path(folder), 1, "", not options.no_build)))
    lines = (f"FABULA_SEQUENCE({', '.join(run)})\n" for run in chosen)
    (TUNE / "sequences.def").write_text(HEADING + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
