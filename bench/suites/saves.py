"""The time and size of a checkpoint and of a save, for the adventure sample and for growing REA worlds."""
from harness import ROOT, Bench

LABELS = (("checkpoint", " µs"), ("restore", " µs"), ("checkpoint's size", " bytes"),
          ("save", " µs"), ("load", " µs"), ("save's size", " bytes"))


def run(bench: Bench) -> None:
    program = bench.program("bench_saves")
    fleets = ROOT / "bench" / "rea" / "skirmish.rea"
    games = [("Dead Letter", ROOT / "samples" / "dead-letter", 0, 50.0)]
    games += [(f"{count} entities", fleets, count, count / 2) for count in (1_000, 10_000, 100_000)]
    for name, game, entities, target in games:
        figures = bench.time([str(program), str(game), str(entities)]).output.split()
        for (label, unit), figure in zip(LABELS, figures):
            bench.figure(f"{name}: {label}", float(figure), unit, target if label == "checkpoint" else None)
