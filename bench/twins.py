"""Times a folder of scripts beside their twins in Lua."""
import statistics
from pathlib import Path

from harness import ROOT, Bench, BenchError, Command

PEERS = {"Lua 5.4": ["lua5.4"], "LuaJIT's interpreter": ["luajit", "-joff"], "LuaJIT's compiler": ["luajit"]}


def play(fabula: Path, twin: Path) -> Command:
    source = next(path for path in twin.parent.glob(f"{twin.stem}.*") if path.suffix not in (".lua", ".play"))
    inputs = ["--input", twin.with_suffix(".play")] if twin.with_suffix(".play").exists() else []
    return [fabula, "run", source, "--quiet", "--max-steps", "9000000000", *map(str, inputs)]


def compare(bench: Bench, folder: str, lua: float, luajit: float, worst: float) -> None:
    """The targets are the means beside Lua 5.4 and LuaJIT's interpreter, and the worst ratio beside Lua 5.4."""
    targets = {"Lua 5.4": lua, "LuaJIT's interpreter": luajit}
    fabula = bench.fabula()
    peers = {name: command for name, command in PEERS.items() if bench.has(command[0])}
    ratios: dict[str, list[float]] = {name: [] for name in peers}
    print(f"{'':10} {'Fabula':>8}" + "".join(f"{name:>24}" for name in peers))
    for twin in sorted((ROOT / "bench" / folder).glob("*.lua")):
        if not bench.wants(twin.stem):
            continue
        timings = bench.race({"Fabula": play(fabula, twin), **{name: [*peers[name], twin] for name in peers}})
        answers = {name: timing.output.strip() for name, timing in timings.items()}
        if len(set(answers.values())) != 1:
            raise BenchError(f"the answers to {twin.stem} differ: {answers}")
        ours = timings["Fabula"].seconds
        for name in peers:
            ratios[name].append(ours / timings[name].seconds)
        cells = (f"{timings[name].seconds:.3f} s ({ratios[name][-1]:.2f})" for name in peers)
        print(f"{twin.stem:10} {ours:.3f} s " + "".join(f"{cell:>24}" for cell in cells), flush=True)
    for name, measured in ratios.items():
        if measured:
            bench.figure(f"geometric mean, beside {name}", statistics.geometric_mean(measured), "times",
                         None if bench.only else targets.get(name))
    if ratios.get("Lua 5.4"):
        bench.figure("worst, beside Lua 5.4", max(ratios["Lua 5.4"]), "times", worst)
