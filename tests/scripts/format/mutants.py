"""Formats scripts whose spaces have been scrambled, and some with words changed too.

usage: mutants.py ROUNDS FOLDER...; each folder is a game. The words are told apart by a pattern of this file's own.
"""
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

STRING = r'"(?:[^"\\\n]|\\.)*"'
TEMPLATE = rf'\$"(?:[^"\\\n{{]|\\.|\{{(?:[^"{{}}\n]|{STRING})*(?=[{{}}]))*"'  # Its placeholders may hold strings.
REST = rf'{TEMPLATE}|{STRING}|\d*\.\d+(?:[eE][-+]?\d+)?|#?\w+(?:(?<=\w):\w+)??|[-+:=!<>]=|<>|&&|\|\||\+\+|->|\.\.|\S'
PATTERNS = {".carl": rf"#.*|{REST}", ".adv": rf"//.*|/\*(?s:.*?)\*/|#[\w:-]+|{REST}",
            ".rea": rf"//.*|/\*(?s:.*?)\*/|{REST}", ".scriptarin": rf"//.*|/\*(?s:.*?)\*/|--|\d+(?=\.\.)|{REST}"}


def words(path):
    return [word.rstrip() for word in re.findall(PATTERNS[path.suffix], path.read_text(encoding="utf-8"))]


def scramble(path, dice, changes):
    opener = "#" if path.suffix == ".carl" else "//"
    gaps = [" "] * dice.choice([3, 20, 200]) + ["\n", "\n", "\n\n\n", "\t  ", f" {opener} a\n", f"\n\n{opener} b \n\n"]
    gaps += [] if path.suffix == ".carl" else [" /* c */ ", "\n/* d\n e */", " /**/\n"]
    written = words(path)
    for _ in range(changes):
        at = dice.randrange(len(written))
        written[at:at + dice.randrange(2)] = dice.choice([[], ["-"], [";"], [dice.choice(written)]])
    text = "".join(word + ("\n" if word.startswith(opener) else dice.choice(gaps)) for word in written)
    path.write_text(text, encoding="utf-8")


def fabula(*arguments):
    return subprocess.run(["fabula", *arguments], capture_output=True, text=True, check=False)


def code(game):
    """Without the disassembler's remarks, and the places in the names of what has no other."""
    listing = fabula("dump", "bytecode", game).stdout
    return [line for line in re.sub(r"(?m)(^ *| {2}); .*$|:\d+(:\d+)?", "", listing).splitlines() if line]


def main():
    dice = random.Random(1)
    formatted = refused = 0
    for number in range(int(sys.argv[1])):
        for original in sys.argv[2:]:
            game = Path("mutant")
            shutil.rmtree(game, ignore_errors=True)
            shutil.copytree(original, game)
            scripts = sorted(path for path in game.rglob("*") if path.suffix in PATTERNS)
            for path in scripts if number > 0 else []:
                scramble(path, dice, dice.randrange(2) if number % 2 == 0 else 0)
            before = {path: (words(path), path.read_bytes()) for path in scripts}
            compiled = code(game)
            where = f"{original}, round {number}"
            assert compiled or number % 2 == 0, f"{where}: scrambling broke it"
            result = fabula("fmt", game)
            assert result.returncode == (1 if result.stderr else 0), f"{where}: {result.stderr}"
            for path, (written, content) in before.items():
                assert words(path) == written, f"{where}: the words of {path} changed"
                if f"{path}:" in result.stderr:
                    refused += 1
                    assert path.read_bytes() == content, f"{where}: {path} has an error, but was changed"
            formatted += len(result.stdout.splitlines())
            assert code(game) == compiled, f"{where}: the bytecode changed"
            assert fabula("fmt", "--check", game).stdout == "", f"{where}: a second run would change it"
    assert formatted > refused > 0, f"{formatted} were formatted and {refused} refused"


main()
