"""Paths through a maze, and a crowd of the rpg library's characters that walk, look and listen."""
import json
import random
from pathlib import Path

from harness import ROOT, Bench, BenchError, Command

MAZE_SIDE = 512
CORRIDOR = 32
PATHS = 500
TILES_EACH = 50
WARM_FRAMES = 100
TIMED_FRAMES = 100


def maze() -> str:
    """Wide corridors between thin walls, with one way between any two places."""
    dice = random.Random(1)
    pitch = CORRIDOR + 1
    rows = [["@" if x % pitch == 0 or y % pitch == 0 else "." for x in range(MAZE_SIDE)] for y in range(MAZE_SIDE)]
    cells = range(MAZE_SIDE // pitch + 1)
    trail, seen = [(0, 0)], {(0, 0)}
    while trail:
        x, y = trail[-1]
        fresh = [(a, b) for a, b in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))
                 if a in cells and b in cells and (a, b) not in seen]
        if not fresh:
            trail.pop()
            continue
        a, b = dice.choice(fresh)
        for row in rows[min(y, b) * pitch + 1:(max(y, b) + 1) * pitch]:
            for column in range(min(x, a) * pitch + 1, min((max(x, a) + 1) * pitch, MAZE_SIDE)):
                row[column] = "."
        trail.append((a, b))
        seen.add((a, b))
    return f"type octile\nheight {MAZE_SIDE}\nwidth {MAZE_SIDE}\nmap\n" + "".join("".join(row) + "\n" for row in rows)


def paths(bench: Bench, fabula: Path) -> None:
    bench.write("maze.map", maze())
    tile = f'NearestOpen("maze", Point(Random({MAZE_SIDE}), Random({MAZE_SIDE})))'
    script = f'state S; begin init: for I := 1 to {PATHS} do Log(PathLength("maze", {tile}, {tile})); end;'
    for moves in (8, 4):
        commands: dict[str, Command] = {}
        for search in ("astar", "dijkstra"):
            manifest = {"maps": {"maze": "../maze.map"}, "world": {"moves": moves, "search": search}}
            bench.write(f"{search}/fabula.json", json.dumps(manifest))
            bench.write(f"{search}/game.scriptarin", script)
            commands[search] = [fabula, "run", search, "--quiet"]
        timings = bench.race(commands)
        if timings["astar"].output != timings["dijkstra"].output or "-1" in timings["astar"].output:
            raise BenchError(f"with {moves} moves, the searches disagree or find no way")
        for search, timing in timings.items():
            bench.figure(f"a path, {moves} moves, {search}", timing.seconds * 1000 / PATHS, "ms", 10)


def frame_ms(bench: Bench, fabula: Path, count: int, look_every: float) -> float:
    """The mean frame once memories have filled up: a longer run less a shorter one."""
    bench.write("crowd/fabula.json", json.dumps({"libraries": ["rpg"]}))
    bench.write("crowd/size.scriptarin",
                f"const Count = {count}; Side = {round((count * TILES_EACH) ** 0.5)}; LookEvery = {look_every};")
    commands: dict[str, Command] = {}
    for name, frames in (("warm", WARM_FRAMES), ("whole", WARM_FRAMES + TIMED_FRAMES)):
        play = bench.write(f"{name}.play", f"wait {frames} frames\nexpect Sightings > {count} and Sounds > {count}"
                                           f" and Walks > {count // 10}\n")
        commands[name] = [fabula, "run", "crowd", ROOT / "bench/world/crowd.scriptarin", "--quiet", "--input", play]
    timings = bench.race(commands)
    return (timings["whole"].seconds - timings["warm"].seconds) * 1000 / TIMED_FRAMES


def run(bench: Bench) -> None:
    fabula = bench.fabula()
    if bench.wants("paths"):
        paths(bench, fabula)
    if bench.wants("crowd"):
        small = frame_ms(bench, fabula, 2000, 0.02)
        bench.figure("a frame of 2,000 characters", small, "ms", 20)
        bench.figure("ten times as many", frame_ms(bench, fabula, 20000, 0.02) / small, "times", 13)
