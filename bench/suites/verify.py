"""Proofs of generated adventures beside SPIN, of the flagship sample, and of the games in bench/games."""
import json
import random
import re
from dataclasses import dataclass, field

from harness import ROOT, Bench, BenchError


@dataclass
class Deed:
    """A sentence of one object, in one room."""
    thing: str
    room: int
    needs: dict[str, bool] = field(default_factory=dict)
    sets: dict[str, bool] = field(default_factory=dict)
    leads_to: int | None = None


class Voyage:
    """Islands of rooms in a ring, with errands that lean on each other and on a tide. A ferry goes on, never back."""

    def __init__(self, islands: int, rooms: int, errands: int, stages: int) -> None:
        self.dice = random.Random(1)
        self.deeds: list[Deed] = []
        self.goal = islands * rooms
        for island in range(islands):
            self.add_island(range(island * rooms, (island + 1) * rooms), errands, stages)
        self.flags = sorted({flag for deed in self.deeds for flag in deed.sets})

    def add(self, rooms: range, needs: dict[str, bool], sets: dict[str, bool], leads_to: int | None = None) -> None:
        self.deeds.append(Deed(f"thing{len(self.deeds)}", self.dice.choice(rooms), needs, sets, leads_to))

    def add_island(self, rooms: range, errands: int, stages: int) -> None:
        for at, room in enumerate(rooms):
            for neighbour in (rooms[at - 1], rooms[(at + 1) % len(rooms)]):
                self.add(range(room, room + 1), {}, {}, neighbour)
        tide = f"tide{rooms.start}"
        for high in (False, True):
            self.add(rooms, {}, {tide: high})
        done = [[f"done{rooms.start}_{errand}_{stage}" for stage in range(stages)] for errand in range(errands)]
        for errand in done:
            for stage, flag in enumerate(errand):
                needs = {errand[stage - 1]: True} if stage else {}
                if stage and self.dice.random() < 0.12:
                    needs[self.dice.choice(done)[stage - 1]] = True
                if self.dice.random() < 0.15:
                    needs[tide] = self.dice.random() < 0.5
                self.add(rooms, needs, {flag: True})
        self.add(rooms, {errand[-1]: True for errand in done}, {}, rooms.stop)

    def adventure(self) -> str:
        lines = ["verbs Use", *(f"var {flag} = false" for flag in self.flags), f"ending home when room = r{self.goal}"]
        for room in range(self.goal + 1):
            things = " ".join(f"object {deed.thing}" for deed in self.deeds if deed.room == room)
            lines.append(f"room r{room} {{ {'' if room else 'player guy'} {things} }}")
        for deed in self.deeds:
            test = " and ".join(flag if value else f"not {flag}" for flag, value in deed.needs.items())
            effects = [f"varSet({flag}, {str(value).lower()})" for flag, value in deed.sets.items()]
            effects += [] if deed.leads_to is None else [f"setRoom(r{deed.leads_to})"]
            lines.append(f"script use_{deed.thing} on Use {deed.thing} {test and f'if ({test})'} {{ {effects[0]} }}")
        return "\n".join(lines) + "\n"

    def promela(self) -> str:
        lines = [*(f"bit {flag};" for flag in self.flags), "byte room;", "active proctype player() {", "end: do"]
        for deed in self.deeds:
            tests = [f"room == {deed.room}", *(f"{flag} == {value:d}" for flag, value in deed.needs.items())]
            effects = [f"{flag} = {value:d}" for flag, value in deed.sets.items()] or [f"room = {deed.leads_to}"]
            lines.append(f":: d_step {{ {' && '.join(tests)} -> {effects[0]} }}")
        return "\n".join([*lines, "od", "}", ""])


def beside_spin(bench: Bench) -> None:
    voyage = Voyage(islands=1, rooms=8, errands=5, stages=10)
    verify = [str(bench.fabula()), "verify", str(bench.write("small.adv", voyage.adventure())), "--format", "json"]
    bench.time(["spin", "-a", bench.write("small.pml", voyage.promela()).name])
    bench.time(["cc", "-O2", "-w", "-DSAFETY", "-DBFS", "-DMEMLIM=8000", "pan.c", "-o", "pan"])
    timings = bench.race({"every": [*verify, "--no-reduction"], "sets": verify, "SPIN": ["./pan", "-w24"]})
    counts = {name: json.loads(timings[name].output)["states"] for name in ("every", "sets")}
    counts["SPIN"] = int(re.findall(r"(\d+) states, stored", timings["SPIN"].output)[0])
    if len(set(counts.values())) != 1:
        raise BenchError(f"the numbers of positions differ: {counts}")
    bench.figure(f"SPIN, {counts['SPIN']:,} positions", timings["SPIN"].seconds, "s")
    bench.figure("--no-reduction, beside SPIN", timings["every"].seconds / timings["SPIN"].seconds, "times", 2)
    bench.figure("by sets, beside SPIN", timings["sets"].seconds / timings["SPIN"].seconds, "times", 0.05)


def run(bench: Bench) -> None:
    if bench.wants("spin") and bench.has("spin"):
        beside_spin(bench)
    large = bench.write("large.adv", Voyage(islands=5, rooms=20, errands=10, stages=8).adventure())
    for name, path in (("100 rooms and 400 steps", large), ("dead-letter", ROOT / "samples" / "dead-letter")):
        if bench.wants(name):
            timing = bench.race({name: [bench.fabula(), "verify", path, "--format", "json"]})[name]
            bench.figure(f"{name}, {json.loads(timing.output)['states']:,} positions", timing.seconds, "s", 10)
    for game in sorted((ROOT / "bench" / "games").iterdir()):
        if bench.wants(game.name):
            timing = bench.time([bench.fabula(), "verify", game, "--format", "json", "--timeout", "60s"], (0, 3))
            bench.figure(f"{game.name}, {json.loads(timing.output)['verdict']}", timing.seconds, "s", 10)
