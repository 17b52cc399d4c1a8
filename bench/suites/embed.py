"""The runtime's size, a VM's memory, calls to the host and from it beside Lua's, and calls on a crowd."""
from pathlib import Path

from harness import ROOT, Bench, BenchError

CALLS = 5_000_000
FEW, MANY = 2_000, 20_000
# Ten times the entities leave the processor's caches, but a call that is quadratic would take ten times as long.
MOST_GROWTH = 3


def time_crowd(bench: Bench, host: Path) -> None:
    sources = [ROOT / "bench" / "embed" / f"crowd.{language}" for language in ("scriptarin", "rea")]
    bench.time([bench.fabula(), "build", *sources, "-o", "crowd.fbc"])
    nanos: dict[int, dict[str, float]] = {FEW: {}, MANY: {}}
    for _ in range(bench.runs):
        for count, least in nanos.items():
            for name, time in map(str.split, bench.time([host, "crowd", str(count), "crowd.fbc"]).output.splitlines()):
                least[name] = min(float(time), least.get(name, float(time)))
    for name, few in nanos[FEW].items():
        bench.figure(f"{name}, for each of {FEW:,}", few, "ns")
        if f"lua-{name}" in nanos[FEW]:
            bench.figure("  beside Lua", few / nanos[FEW][f"lua-{name}"], "times", 0.7)
        if not name.startswith("lua-"):
            bench.figure(f"  for each of {MANY:,}", nanos[MANY][name] / few, "times that", MOST_GROWTH)


def run(bench: Bench) -> None:
    fabula, host = bench.fabula(), bench.program("bench_embed")
    if bench.wants("size"):
        bench.time(["strip", "-o", "stripped.so", bench.program("fabula_shared", "lib/libfabula.so")])
        bench.figure("libfabula.so, stripped", (bench.folder / "stripped.so").stat().st_size / 1024, "KiB", 2048)
    if bench.wants("memory"):
        for sample in ("cellar", "beacon"):
            bench.time([fabula, "build", ROOT / "samples" / sample, "-o", "sample.fbc"])
            bench.figure(f"a VM of {sample}", int(bench.time([host, "memory", "sample.fbc"]).output) / 1024, "KiB", 256)
    if bench.wants("crowd"):
        time_crowd(bench, host)
    if not bench.wants("calls"):
        return
    bench.time([fabula, "build", ROOT / "bench" / "embed" / "calls.scriptarin", "-o", "calls.fbc"])
    for way in ("to", "from"):
        timings = bench.race({name: [host, name, way, str(CALLS), "calls.fbc"] for name in ("fabula", "lua")})
        for name, timing in timings.items():
            if int(timing.output) != CALLS * (CALLS + 1) // 2:
                raise BenchError(f"{name} has the wrong sum, {timing.output}")
            bench.figure(f"a call {way} the host in {name}", timing.seconds / CALLS * 1e9, "ns")
        bench.figure("  beside Lua", timings["fabula"].seconds / timings["lua"].seconds, "times", 1)
