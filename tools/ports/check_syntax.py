#!/usr/bin/env python3
"""Has Clang check each C++ unit of a build made with GCC, under the same warnings: check_syntax.py CLANG BUILD JOBS"""

import concurrent.futures
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

DROPPED = re.compile(r"-c|-fno-(crossjumping|tree-tail-merge|dwarf2-cfi-asm)|--param=.*|-DFABULA_STANDARD_CPP")


def complaints(clang: Path, unit: dict[str, str]) -> str:
    words = [word for word in shlex.split(unit["command"])[1:] if not DROPPED.fullmatch(word)]
    run = subprocess.run([str(clang), "-fsyntax-only", *words], cwd=unit["directory"], capture_output=True, text=True)
    return run.stderr if run.returncode != 0 else ""


def main() -> int:
    clang, build, jobs = Path(sys.argv[1]).absolute(), Path(sys.argv[2]), int(sys.argv[3])
    units = [unit for unit in json.loads((build / "compile_commands.json").read_text()) if unit["file"][-2:] != ".c"]
    failed = 0
    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        for text in filter(None, pool.map(lambda unit: complaints(clang, unit), units)):
            failed += 1
            print(text, flush=True)
    print(f"{len(units) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
