#!/usr/bin/env python3
r"""Runs script tests, and the manual's examples, through the real program.

A .test file holds many tests, each run in a fresh scratch folder. Text before the first is a comment.

    ## what the test shows
    @@ game.adv                 the lines that follow are this file's
    $ fabula run . --quiet      a bash command; `fabula` is on PATH and $ROOT is the project's root
    < do Take key               a line of its standard input
    guy: Got it.                its standard output, exactly; `...` is any text, and alone on a line any lines
    ! no such thing             text that its standard error must hold; `...` works here too
    ? 1                         its exit status, if not 0

A command goes on in the next line after a backslash. A leading backslash makes any other line plain text. Blank lines
at the end of a file or of an output don't count.

A Markdown page is one test: a fence marked `file=NAME` writes that file, and a `console` fence holds commands.
"""

import argparse
import concurrent.futures
import dataclasses
import difflib
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SANITIZER_REPORT = re.compile(r"^(SUMMARY: \w+Sanitizer|.*: runtime error: .*\n\s+#0 )", re.MULTILINE)
MAX_SHOWN_LINES = 60


@dataclasses.dataclass
class File:
    name: str
    lines: list = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Command:
    line: int
    text: str
    stdin: list = dataclasses.field(default_factory=list)
    stdout: list = dataclasses.field(default_factory=list)
    stderr: list = dataclasses.field(default_factory=list)
    status: int = 0


@dataclasses.dataclass
class Test:
    path: Path
    line: int
    title: str
    steps: list = dataclasses.field(default_factory=list)
    fault: str = ""

    def place(self, line=None):
        return f"{os.path.relpath(self.path)}:{line or self.line}"


def add_line(test, number, line):
    """Adds one line of the test format to the test's last step, or starts a new step."""
    last = test.steps[-1] if test.steps else None
    if isinstance(last, Command) and last.text.endswith("\\"):
        last.text += "\n" + line
    elif line.startswith("@@ "):
        test.steps.append(File(line[3:].strip()))
    elif line.startswith("$ "):
        test.steps.append(Command(number, line[2:]))
    elif isinstance(last, File):
        last.lines.append(line.removeprefix("\\"))
    elif last is None:
        if line.strip():
            test.fault = f"line {number} belongs to no file or command"
    elif line == "<" or line.startswith("< "):
        last.stdin.append(line[2:])
    elif line.startswith("! "):
        last.stderr.append(line[2:])
    elif re.fullmatch(r"\? \d+", line):
        last.status = int(line[2:])
    else:
        last.stdout.append(line.removeprefix("\\"))


def read_lines(path):
    return enumerate(path.read_text(encoding="utf-8").removesuffix("\n").split("\n"), 1)


def read_tests(path):
    tests = []
    for number, line in read_lines(path):
        if line.startswith("## "):
            tests.append(Test(path, number, line[3:].strip()))
        elif tests:
            add_line(tests[-1], number, line)
    return tests or [Test(path, 1, "(no tests)")]


def read_page(path):
    test = Test(path, 1, "the page's examples")
    fence, words = None, []
    for number, line in read_lines(path):
        if fence is None:
            opening = re.fullmatch(r"(`{3,})([^`]*)", line)
            if opening:
                fence, words = opening[1], opening[2].split()
                test.steps += [File(word[5:]) for word in words if word.startswith("file=")]
        elif line.rstrip() == fence:
            fence = None
        elif any(word.startswith("file=") for word in words):
            test.steps[-1].lines.append(line)
        elif words[:1] == ["console"]:
            add_line(test, number, line)
    return [test] if test.fault or any(isinstance(step, Command) for step in test.steps) else []


def without_blank_end(lines):
    lines = list(lines)
    while lines and not lines[-1].strip():
        lines.pop()
    return lines


def pattern_of(text):
    return ".*".join(re.escape(part) for part in text.split("..."))


def line_matches(expected, actual):
    return expected == actual or ("..." in expected and re.fullmatch(pattern_of(expected), actual) is not None)


def lines_match(expected, actual):
    reached = {0}
    for line in expected:
        if line == "...":
            reached = set(range(min(reached), len(actual) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(actual) and line_matches(line, actual[at])}
        if not reached:
            return False
    return len(actual) in reached


def difference(expected, actual):
    """A diff in which the lines that a wildcard matches count as the same."""
    resolved = [next((got for got in actual if line != "..." and line_matches(line, got)), line) for line in expected]
    return list(difflib.unified_diff(resolved, actual, "expected", "actual", lineterm="", n=3))


def indented(lines):
    shown = ["    " + line[:400] for line in lines[:MAX_SHOWN_LINES]]
    return shown + ([f"    ({len(lines) - MAX_SHOWN_LINES} more lines)"] if len(lines) > MAX_SHOWN_LINES else [])


def run_command(command, folder, environment, timeout):
    """Gives what is wrong, as lines."""
    process = subprocess.Popen(["bash", "-c", command.text], cwd=folder, env=environment, start_new_session=True,
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    try:
        out, err = process.communicate("".join(line + "\n" for line in command.stdin).encode(), timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return [f"  no end after {timeout:g} s"]
    stderr = err.decode(errors="replace")
    actual = without_blank_end(out.decode(errors="replace").split("\n"))
    expected = without_blank_end(command.stdout)

    problems = []
    if process.returncode != command.status:
        problems.append(f"  exit status {process.returncode}, expected {command.status}")
    if not lines_match(expected, actual):
        problems += ["  standard output differs:"] + indented(difference(expected, actual))
    problems += [f"  standard error lacks: {text}" for text in command.stderr
                 if not re.search(pattern_of(text), stderr)]
    if SANITIZER_REPORT.search(stderr):
        problems.append("  a sanitizer found a fault")
    if problems and stderr:
        problems += ["  standard error:"] + indented(stderr.splitlines())
    return problems


def run_test(test, environment, timeout):
    """Gives the report of a failure, or nothing."""
    if test.fault or not any(isinstance(step, Command) for step in test.steps):
        return f"FAIL {test.place()}: {test.title}\n  {test.fault or 'it has no command'}"
    with tempfile.TemporaryDirectory(prefix="fabula-test-") as folder:
        for step in test.steps:
            if isinstance(step, File):
                path = Path(folder, step.name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(line + "\n" for line in without_blank_end(step.lines)), encoding="utf-8")
            elif problems := run_command(step, folder, environment, timeout):
                return "\n".join([f"FAIL {test.place(step.line)}: {test.title}", f"  $ {step.text}"] + problems)
    return ""


def try_test(test, environment, options):
    report = run_test(test, environment, options.timeout)
    if report and options.again_if_killed and re.search(r"exit status (-9|137),", report):
        print(f"Killed, and run again: {test.place()}", flush=True)
        return run_test(test, environment, options.timeout)
    return report


def find_tests(paths):
    tests = []
    for path in paths:
        files = sorted([*path.rglob("*.test"), *path.rglob("*.md")]) if path.is_dir() else [path]
        for file in files:
            tests += read_page(file) if file.suffix == ".md" else read_tests(file)
    return tests


def without_skipped(tests, listing):
    """Leaves out the tests that a file lists, one `FILE: TITLE` a line. A line that has gone stale is an error."""
    names = {line for _, line in read_lines(listing) if line and not line.startswith("#")}
    for name in names:
        path, title = name.split(": ", 1)
        if not any(test.title == title for test in find_tests([ROOT / path])):
            sys.exit(f"{listing}: there is no test {name}")
    return [test for test in tests if f"{os.path.relpath(test.path, ROOT)}: {test.title}" not in names]


def make_environment(fabula, bin_folder):
    Path(bin_folder, "fabula").symlink_to(fabula.resolve())
    environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    environment.update(PATH=bin_folder + os.pathsep + os.environ["PATH"], ROOT=str(ROOT), LC_ALL="C.UTF-8",
                       PYTHONDONTWRITEBYTECODE="1")
    environment.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
    return environment


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, metavar="FILE",
                        help=".test files, pages or folders; by default every script test and the manual")
    parser.add_argument("--fabula", type=Path, default=ROOT / "build" / "fabula", help="the program to test")
    parser.add_argument("-k", default="", metavar="TEXT", help="only tests whose file name or title holds this")
    parser.add_argument("-j", type=int, default=len(os.sched_getaffinity(0)), metavar="N", help="tests at once")
    parser.add_argument("--timeout", type=float, default=120, metavar="SECONDS", help="for each command")
    parser.add_argument("--skip", type=Path, metavar="FILE", help="a list of tests to leave out")
    parser.add_argument("--again-if-killed", action="store_true",
                        help="repeat a test once if SIGKILL ended it, as Wine does to an exit that takes half a second")
    options = parser.parse_intermixed_args()
    for path in [options.fabula, *options.paths]:
        if not path.exists():
            parser.error(f"{path} doesn't exist")

    everything = [path for path in (ROOT / "tests" / "scripts", ROOT / "README.md", ROOT / "docs") if path.exists()]
    tests = [test for test in find_tests(options.paths or everything)
             if options.k.lower() in f"{test.place()} {test.title}".lower()]
    found = len(tests)
    if options.skip:
        tests = without_skipped(tests, options.skip)
    failed = 0
    with tempfile.TemporaryDirectory(prefix="fabula-bin-") as bin_folder:
        environment = make_environment(options.fabula, bin_folder)
        with concurrent.futures.ThreadPoolExecutor(options.j) as pool:
            for report in pool.map(lambda test: try_test(test, environment, options), tests):
                if report:
                    failed += 1
                    print(report + "\n", flush=True)
    skipped = f", {found - len(tests)} skipped" if options.skip else ""
    print(f"{len(tests) - failed} passed, {failed} failed{skipped}")
    return 1 if failed or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
