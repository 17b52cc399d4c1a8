#!/usr/bin/env python3
"""Prints vm/support/letter_case.def from the Unicode data of this Python.

The table is kept in the tree, so that a game's texts don't change with the machine that builds or runs it.
"""

import sys
import unicodedata
from typing import Callable


def upper(letter: str) -> str:
    """Where the full mapping is several letters, the simple one is the title case, or there is none."""
    return next((form for form in (letter.upper(), letter.title()) if len(form) == 1), letter)


def lower(letter: str) -> str:
    return letter.lower()[0]


def runs(change: Callable[[str], str]) -> list[list[int]]:
    """Each is its first and last code point, the distance between its members, and what is added to each."""
    found: list[list[int]] = []
    for code in range(sys.maxunicode + 1):
        shift = ord(change(chr(code))) - code
        if shift == 0:
            continue
        first, last, stride, known = found[-1] if found else (0, 0, 0, 0)
        if known == shift and (code - last == stride or (first == last and code - last == 2)):
            found[-1] = [first, code, code - last, shift]
        else:
            found.append([code, code, 1, shift])
    return found


def main() -> None:
    print(f"// The simple case mappings of Unicode {unicodedata.unidata_version}, as tools/letter_case.py prints them.")
    print("// FABULA_UPPER or FABULA_LOWER(first, last, stride, what is added)")
    for macro, change in (("FABULA_UPPER", upper), ("FABULA_LOWER", lower)):
        rows = [f"{macro}({first:#x}, {last:#x}, {stride}, {shift})" for first, last, stride, shift in runs(change)]
        for start in range(0, len(rows), 3):
            print(" ".join(rows[start:start + 3]))


if __name__ == "__main__":
    main()
