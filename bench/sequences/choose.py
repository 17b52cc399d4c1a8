#!/usr/bin/env python3
"""Chooses the tuned engine's superinstructions from what the workloads run, and rewrites sequences.def."""
import argparse
import math
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import ROOT, Bench  # noqa: E402

Run = tuple[str, ...]
PAIRS, LONGER = 520, 200
HEADING = """// FABULA_SEQUENCE(Kind...): runs of operations that get one handler, and so one dispatch.
// Written by bench/sequences/choose.py, from how often each comes up in the workloads of bench/vm.

"""


def shares(bench: Bench) -> dict[Run, float]:
    """How much of a workload's operations start each run, summed over the workloads."""
    fabula, counter = bench.fabula(), bench.program("bench_sequences")
    total: dict[Run, float] = defaultdict(float)
    for source in sorted((ROOT / "bench" / "vm").iterdir()):
        if source.suffix in (".lua", ".play"):
            continue
        bench.time([fabula, "build", source, "-o", "workload.fbc"])
        lines = [line.split() for line in bench.time([counter, "workload.fbc"]).output.splitlines()]
        counts = Counter({tuple(words[1:]): int(words[0]) for words in lines})
        operations = sum(count for run, count in counts.items() if len(run) == 1)
        for run, count in counts.items():
            total[run] += count / operations
    return total


def choose(seen: dict[Run, float]) -> list[Run]:
    """Other programs pair the same operations in other ways, so a pair also counts for how common its halves are."""
    leading: dict[str, float] = defaultdict(float)
    following: dict[str, float] = defaultdict(float)
    for run, share in seen.items():
        if len(run) == 2:
            leading[run[0]] += math.sqrt(share)
            following[run[1]] += math.sqrt(share)
    scale = sum(leading.values())
    pairs = {(first, second): math.sqrt(seen.get((first, second), 0)) + 2 * leading[first] * following[second] / scale
             for first in leading for second in following}
    longer = {run: share for run, share in seen.items() if len(run) > 2}
    return sorted(sorted(pairs, key=lambda run: (-pairs[run], run))[:PAIRS]
                  + sorted(longer, key=lambda run: (-longer[run], run))[:LONGER])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder (default: build)")
    parser.add_argument("--no-build", action="store_true", help="use the programs as they are")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        chosen = choose(shares(Bench(options.build.resolve(), Path(folder), 1, "", not options.no_build)))
    lines = (f"FABULA_SEQUENCE({', '.join(run)})\n" for run in chosen)
    (ROOT / "vm" / "tune" / "run" / "sequences.def").write_text(HEADING + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
