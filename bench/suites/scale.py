"""What waits costs nothing, and a game starts at once."""
from pathlib import Path

from harness import ROOT, Bench, BenchError

EVENTS, FRAMES = 2_000_000, 4_000_000
FEW, MANY = 100, 100_000

RALLY = f"""var hits = 0
script rally on event "Hit" {{
  varIncr(hits, 1)
  if (hits < {EVENTS}) do fireEvent("Hit") else log(hits)
}}
"""

CAMP = """var Turns: integer;
class Sleeper; spawned;
state Asleep; begin init: wait(1000000); end;
class Watch;
event OnRest(); begin goto none; end;
state Awake;
begin
  init: for I := 1 to {sleepers} do begin var S: Sleeper := spawn Sleeper; end;
  loop: Turns++;
end;
"""


def built(bench: Bench, fabula: Path, source: Path) -> Path:
    module = bench.folder / f"{source.stem}.fbc"
    bench.time([fabula, "build", source, "-o", module])
    return module


def extra_seconds(bench: Bench, fabula: Path, module: Path, play: str, answer: str) -> float:
    """What a play takes beyond loading and starting the game."""
    run = [str(fabula), "run", str(module), "--quiet", "--input"]
    timings = bench.race({"start": [*run, bench.write("none.play", "")], "play": [*run, bench.write("it.play", play)]})
    if answer not in timings["play"].output:
        raise BenchError(f"{module.name} should print {answer}, not {timings['play'].output}")
    return timings["play"].seconds - timings["start"].seconds


def compare(bench: Bench, what: str, beside: str, seconds: dict[int, float], count: int) -> None:
    for size, taken in seconds.items():
        bench.figure(f"{what} beside {size:,} {beside}", taken / count * 1e9, "ns")
    bench.figure("  the second over the first", seconds[MANY] / seconds[FEW], "times", 1.5)


def events(bench: Bench, fabula: Path) -> None:
    seconds = {}
    for size in (FEW, MANY):
        waiting = "".join(f'script s{i} on start {{ waitEvent("Never{i}") }}\n' for i in range(size))
        module = built(bench, fabula, bench.write(f"rally{size}.adv", RALLY + waiting))
        seconds[size] = extra_seconds(bench, fabula, module, "fire Hit\n", str(EVENTS))
    compare(bench, "an event", "waiting scripts", seconds, EVENTS)


def frames(bench: Bench, fabula: Path) -> None:
    seconds = {}
    for size in (FEW, MANY):
        module = built(bench, fabula, bench.write(f"camp{size}.scriptarin", CAMP.format(sleepers=size)))
        seconds[size] = extra_seconds(bench, fabula, module, f"wait {FRAMES} frames\nprint Turns\n", str(FRAMES))
    compare(bench, "a frame", "sleeping entities", seconds, FRAMES)
    # One hour is lost in the noise of starting, so this is the mean of many.
    hours = 250
    idle = extra_seconds(bench, fabula, bench.folder / f"camp{FEW}.fbc",
                         "fire Rest\n" + "wait 3600s\n" * hours + "print time\n", str(hours * 3_600_000))
    bench.figure("an idle hour", max(idle, 0) / hours * 1000, "ms", 1)


def starts(bench: Bench, fabula: Path) -> None:
    nothing = bench.write("none.play", "")
    for sample in sorted(path for path in (ROOT / "samples").iterdir() if path.is_dir()):
        command = [fabula, "run", built(bench, fabula, sample), "--input", nothing]
        taken = bench.race({"start": [str(word) for word in command]}, runs=8 * bench.runs)["start"].seconds
        bench.figure(f"starting {sample.name} from its module", taken * 1000, "ms", 5)


def run(bench: Bench) -> None:
    fabula = bench.fabula()
    for part in (events, frames, starts):
        if bench.wants(part.__name__):
            part(bench, fabula)
