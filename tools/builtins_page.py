#!/usr/bin/env python3
"""Prints docs/builtins.md, which follows from the table in vm/bytecode/builtins.def."""

import re
from pathlib import Path

TABLE = Path(__file__).resolve().parents[1] / "vm/bytecode/builtins.def"
ROW = re.compile(r'^FABULA_BUILTIN\(\w+, "(\w+)", (\w+), "(.*?)", "(.*?)", (.*?), "(.*?)"(, \..*)?\)$')
TYPES = {"i": "int", "r": "real", "b": "bool", "s": "string", "p": "point", "t": "thing", "m": "room",
         "d": "direction", "e": "entity", "P": "array of point", "E": "array of entity", "x": "any",
         "S": "array of string", "a": "array", "D": "dictionary", "n": "enum"}
GROUPS = {
    "Carl": ("Every language", ""),
    "Adventure": ("Adventure effects and tests",
                  "For the adventure language and Scriptarin, where those that wait are latent. "
                  "REA rules have the tests."),
    "Scriptarin": ("Scriptarin",
                   "The other languages have those that only calculate, such as `Sin` and `Round`."),
    "Library": ("The library",
                "For Scriptarin; see [its page](library.md). The other languages have those that only calculate."),
    "Maths": ("Maths", "For every language but CARL."),
    "World": ("Maps", "For Scriptarin; see [the world](world.md)."),
}
HEAD = """# Built-ins

<!-- Made from vm/bytecode/builtins.def: tools/builtins_page.py > docs/builtins.md -->

CARL spells its own names exactly; all others are taken in any letter case. Play files and the debugger have all
that don't wait. An `int` may stand for a `real`, and `any` is turned into text. A game's own routine
[hides](game.md#names) a built-in of its name. What is *traced* reaches the host as an effect."""


def parameter(letter: str, position: int, home: str) -> str:
    if letter != "?":
        return TYPES[letter]
    if position > 0 or home == "Library":
        return "value"
    return "variable" if home == "Adventure" else "array"


def main() -> None:
    rows: dict[str, list[str]] = {home: [] for home in [*GROUPS, "Hidden"]}
    for line in TABLE.read_text(encoding="utf-8").splitlines():
        if not line.startswith("FABULA_BUILTIN"):
            continue
        match = ROW.match(line)
        if not match:
            raise SystemExit(f"can't read this row of {TABLE.name}: {line}")
        name, home, parameters, result, traits, description, more = match.groups("")
        taken = ", ".join(parameter(letter, at, home) for at, letter in enumerate(parameters))
        given = f": {TYPES.get(result, 'value')}" if result else ""
        marks = {"waits": ".wait" in more, "traced": "kTraced" in traits or "kSpoken" in traits}
        notes = ", ".join(word for word, holds in marks.items() if holds)
        rows[home].append(f"| `{name}({taken}){given}` | {description} | {notes} |")
    print(HEAD)
    for home, (title, remark) in GROUPS.items():
        print(f"\n## {title}\n" + (f"\n{remark}\n" if remark else ""))
        print("| Built-in | Does or gives | |", "|---|---|---|", *rows[home], sep="\n")


if __name__ == "__main__":
    main()
