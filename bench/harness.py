"""What a suite works with. A suite is a file in suites/ with a one-line docstring and `run(bench: Bench) -> None`."""
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


class BenchError(Exception):
    """A suite can't be measured: a program is missing or failed, or the answers differ."""


@dataclass
class Timing:
    seconds: float
    output: str
    peak_mib: float  # Never below this driver's own, which a child starts from.


@dataclass
class Bench:
    build: Path
    folder: Path  # Scratch, and every command's working directory.
    runs: int
    only: str
    rebuild: bool
    missed: bool = False

    def program(self, target: str, path: str | None = None) -> Path:
        """Builds a CMake target, and returns its program: at `path` in the build folder, by default bench/TARGET."""
        if self.rebuild:
            if not (self.build / "CMakeCache.txt").exists():
                raise BenchError(f"{self.build} is no build folder: run `cmake --preset release` first")
            self.time(["cmake", "--build", self.build, "--target", target])
        found = self.build / (path or f"bench/{target}")
        if not found.exists():
            raise BenchError(f"{found} is not built")
        return found

    def fabula(self) -> Path:
        return self.program("fabula", "fabula")

    @staticmethod
    def has(peer: str) -> bool:
        """Whether a peer is installed. Says so if it isn't."""
        if shutil.which(peer) is None:
            print(f"{peer} is not installed, so it is left out")
            return False
        return True

    def wants(self, workload: str) -> bool:
        return self.only in workload

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def time(self, command: Command, statuses: tuple[int, ...] = (0,)) -> Timing:
        """Runs a command once, from its start to its end. It must end with one of `statuses`."""
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            began = time.perf_counter()
            try:
                child = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output,
                                         stderr=errors)
            except OSError as error:
                raise BenchError(f"{command[0]} can't be run: {error.strerror}") from error
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - began
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            text = output.read().decode(errors="replace")
            if child.returncode not in statuses:
                said = errors.read().decode(errors="replace") or text
                raise BenchError(f"{' '.join(map(str, command))} ended with status {child.returncode}: {said[-600:]}")
        return Timing(seconds, text, usage.ru_maxrss / 1024)

    def race(self, commands: Mapping[str, Command], runs: int | None = None) -> dict[str, Timing]:
        """Each command's median run. They take turns, so that a busy spell slows all alike."""
        timings: dict[str, list[Timing]] = {name: [] for name in commands}
        for _ in range(runs or self.runs):
            for name, command in commands.items():
                timings[name].append(self.time(command))
        return {name: Timing(statistics.median(run.seconds for run in all_runs), all_runs[-1].output,
                             max(run.peak_mib for run in all_runs)) for name, all_runs in timings.items()}

    def figure(self, label: str, value: float, unit: str = "", at_most: float | None = None) -> None:
        """Prints a figure, and notes it if it misses its target."""
        verdict = ""
        if at_most is not None:
            self.missed |= not value <= at_most
            verdict = f"  (target {at_most:g}{'' if value <= at_most else ': MISSED'})"
        number = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
        print(f"{label:56} {number:>9} {unit}".rstrip() + verdict, flush=True)
