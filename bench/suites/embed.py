"""The runtime's size, a VM's memory, and calls to the host and from it beside Lua's."""
from harness import ROOT, Bench, BenchError

CALLS = 5_000_000


def run(bench: Bench) -> None:
    fabula, host = bench.fabula(), bench.program("bench_embed")
    if bench.wants("size"):
        bench.time(["strip", "-o", "stripped.so", bench.program("fabula_shared", "lib/libfabula.so")])
        bench.figure("libfabula.so, stripped", (bench.folder / "stripped.so").stat().st_size / 1024, "KiB", 1024)
    if bench.wants("memory"):
        for sample in ("cellar", "beacon"):
            bench.time([fabula, "build", ROOT / "samples" / sample, "-o", "sample.fbc"])
            bench.figure(f"a VM of {sample}", int(bench.time([host, "memory", "sample.fbc"]).output) / 1024, "KiB", 256)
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
