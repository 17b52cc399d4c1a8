"""The debugger after ten million statements: `continue` beside `run`, and the time and memory of `back`."""
import os
import statistics
import subprocess
import time
from pathlib import Path

from harness import Bench, BenchError, Timing

# Each is a file, its text and a play command, which run at least ten million statements and then log "done".
GAMES = {
    "loop": ("loop.carl", """\
function mix takes a : int b : int returns int { return (a * 31 + b) % 1000003; }
action Go {
  i : int
  sum : int
  while i < 2500000 {
    sum = [mix sum i];
    i = i + 1;
  }
  print ("done " + sum);
}
""", "fire Go"),
    "crowd": ("crowd.scriptarin", """\
class Ant; spawned;
var Steps, Load: integer;
state Working;
begin
  loop:
    Steps++;
    Load := (Load + Steps) mod 7;
end;

class Nest;
var I: integer;
state Open;
begin
  init:
    for I := 1 to 1000 do spawn Ant;
    wait(100);
    Log("done");
end;
""", "wait 100s"),
}
PRESSES = 20


def debug(fabula: Path, game: Path, command: str) -> tuple[Timing, float]:
    """Plays the command in one session, and presses `back`: the slowest press with the peak memory, and the median."""
    child = subprocess.Popen([fabula, "debug", game], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(line: str, answer: str) -> float:
        assert child.stdin and child.stdout
        began = time.perf_counter()
        print(line, file=child.stdin, flush=True)
        if not any(said.startswith(answer) for said in child.stdout):
            raise BenchError(f"the debugger ended without answering '{line}'")
        return time.perf_counter() - began

    ask(command, "done")
    presses = [ask("back", "Stopped at") for _ in range(PRESSES)]
    assert child.stdin
    child.stdin.close()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Timing(max(presses), "", usage.ru_maxrss / 1024), statistics.median(presses)


def run(bench: Bench) -> None:
    fabula = bench.fabula()
    for name in filter(bench.wants, GAMES):
        file, text, command = GAMES[name]
        game = bench.write(file, text)
        play, typed = bench.write("game.play", command + "\n"), bench.write("typed", "continue\n")
        through_shell: list[str | Path] = ["sh", "-c", 'exec "$@" < "$0"', typed, fabula]
        timings = bench.race({verb: [*through_shell, verb, game, "--input", play] for verb in ("run", "debug")})
        if "done" not in timings["run"].output or not timings["debug"].output.startswith(timings["run"].output):
            raise BenchError(f"{name}: the debugger and `run` don't both play it to the same end")
        bench.figure(f"{name}: run", timings["run"].seconds * 1000, "ms")
        bench.figure(f"{name}: continue beside run", timings["debug"].seconds / timings["run"].seconds, "times", 2)
        slowest, usual = debug(fabula, game, command)
        bench.figure(f"{name}: back, the median of {PRESSES}", usual * 1000, "ms")
        bench.figure(f"{name}: back, the slowest", slowest.seconds * 1000, "ms", 100)
        bench.figure(f"{name}: peak memory", slowest.peak_mib, "MiB", 256)
