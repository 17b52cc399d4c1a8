"""REA frames beside the same game written by hand in C++, on even and uneven worlds."""
import json
import math
import random
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from harness import ROOT, Bench, BenchError, Command

GAME = ROOT / "bench" / "rea" / "skirmish.rea"
RANGE = 100.0
MANY = 100_000
Place = tuple[float, float]


class Unit(NamedTuple):
    x: float
    y: float
    dx: float
    dy: float
    side: int
    range: float
    power: float
    health: float


def anywhere(dice: random.Random, count: int) -> Place:
    """About 30 units are within range of each."""
    side = RANGE * math.sqrt(count * math.pi / 30)
    return dice.uniform(0, side), dice.uniform(0, side)


def in_clusters(dice: random.Random, count: int) -> Place:
    x, y = anywhere(random.Random(dice.randrange(40)), 4 * count)
    return dice.gauss(x, 3 * RANGE), dice.gauss(y, 3 * RANGE)


def with_outliers(dice: random.Random, count: int) -> Place:
    return (dice.uniform(-1e9, 1e9), dice.uniform(-1e9, 1e9)) if dice.random() < 0.02 else anywhere(dice, count)


def on_islands(dice: random.Random, count: int) -> Place:
    x, y = anywhere(dice, count // 4)
    return x + 1.3e7 * dice.randrange(2), y + 1.7e7 * dice.randrange(2)


def in_a_crowd(dice: random.Random, _count: int) -> Place:
    return dice.gauss(0, 2 * RANGE), dice.gauss(0, 2 * RANGE)


def mixed_range(dice: random.Random) -> float:
    return RANGE * (10 if dice.random() < 0.01 else dice.uniform(0.2, 1.2))


class World(NamedTuple):
    place: Callable[[random.Random, int], Place] = anywhere
    range: Callable[[random.Random], float] = lambda _dice: RANGE
    frames: int = 50
    peer_frames: int = 10


UNEVEN = {
    "clusters": World(in_clusters, peer_frames=4),
    "outliers": World(with_outliers),
    "islands": World(on_islands),
    "mixed ranges": World(range=mixed_range),
    "one crowd": World(in_a_crowd, frames=5, peer_frames=1),
}

# Each replaces the game's action. No peer runs these.
CLAUSES = {
    "shared transfer": "RESTRICTION Side <> Side; RADIUS Range; TRANSFER Health + Power",
    "insert": "RESTRICTION Side <> Side; RADIUS Range; INSERT this -> Near",
    "no radius, equal": "RESTRICTION Side = Side; TRANSFER Health + Power",
    "no radius, ordered": "RESTRICTION Power > Power AND Side <> Side; TRANSFER CONSTANT Health + Power",
}


def write_world(bench: Bench, world: World, count: int) -> None:
    dice = random.Random(count)
    units = [Unit(*world.place(dice, count), dice.uniform(-30, 30), dice.uniform(-30, 30), dice.randrange(4),
                  world.range(dice), dice.uniform(0.01, 0.5), dice.uniform(5, 500)) for _ in range(count)]
    bench.write("units.txt", "".join(" ".join(map(repr, unit)) + "\n" for unit in units))
    bench.write("units.json", json.dumps({"entities": [
        {"type": "Unit", "fields": {"Position": [unit.x, unit.y], "Heading": [unit.dx, unit.dy], "Side": unit.side,
                                    "Range": unit.range, "Power": unit.power, "Health": unit.health}}
        for unit in units]}))


class Contest:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.fabula = bench.fabula()
        self.peer = bench.program("bench_rea")

    def command(self, runner: str, frames: int, game: Path) -> Command:
        if runner in ("grid", "loops"):
            return [self.peer, runner, str(frames), "units.txt"]
        play = self.bench.write(f"{frames}.play", f"wait {frames} frames\nprint sum(Unit.Health)\n")
        threads = ["--threads", "1"] if runner == "one thread" else []
        return [self.fabula, "run", game, "--world", "units.json", "--input", play, *threads]

    def frame_times(self, frames: Mapping[str, int], game: Path = GAME) -> dict[str, float]:
        """Each runner's milliseconds a frame: what so many frames add to a run of none."""
        timings = self.bench.race({f"{runner} {length}": self.command(runner, length, game)
                                   for runner, count in frames.items() for length in (0, count)})
        for runner, count in frames.items():
            ours = float(self.bench.time(self.command("Fabula", count, game)).output.split()[-1])
            theirs = float(timings[f"{runner} {count}"].output.split()[-1])
            if not math.isclose(ours, theirs, rel_tol=1e-9 if runner in ("grid", "loops") else 0):
                raise BenchError(f"after {count} frames Fabula has {ours}, but {runner} has {theirs}")
        return {runner: (timings[f"{runner} {count}"].seconds - timings[f"{runner} 0"].seconds) / count * 1000
                for runner, count in frames.items()}

    def beside(self, name: str, world: World, count: int, peer: str, target: float) -> float:
        write_world(self.bench, world, count)
        times = self.frame_times({"Fabula": world.frames, "one thread": world.frames, peer: world.peer_frames})
        print(f"{name}, {count:,} units: " + ", ".join(f"{runner} {time:.2f} ms" for runner, time in times.items()))
        self.bench.figure(f"  beside the hand-written {peer}", times["Fabula"] / times[peer], "times", target)
        return times["Fabula"]


def run(bench: Bench) -> None:
    contest = Contest(bench)
    if bench.wants("even"):
        contest.beside("even", World(frames=500), MANY // 20, "loops", 0.04)
        fewer = contest.beside("even", World(frames=500, peer_frames=100), MANY // 10, "grid", 0.5)
        many = contest.beside("even", World(frames=100), MANY, "grid", 0.5)
        bench.figure("ten times the units", many / fewer, "times", 13)
    for name, world in UNEVEN.items():
        if bench.wants(name):
            contest.beside(name, world, MANY, "grid", 1)
    for name, clauses in CLAUSES.items():
        if bench.wants(name):
            write_world(bench, World(), MANY)
            text = GAME.read_text(encoding="utf-8").replace("Act:", "Near: List Ref Unit; Act:")
            lines = [f"Strike = TARGET Unit; {clauses}" if line.startswith("Strike") else line
                     for line in text.splitlines()]
            game = bench.write("variant.rea", "\n".join(lines))
            bench.figure(f"{name}, {MANY:,} units", contest.frame_times({"Fabula": 20}, game)["Fabula"], "ms")
