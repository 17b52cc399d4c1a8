"""Saves a sample at random moments of its walkthrough, edits it at random, and checks what must hold.

usage: random_edits.py SAMPLE [ROUNDS [SEED]]
"""
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

COMMENT = {".adv": "//", ".carl": "#", ".scriptarin": "//", ".rea": "//"}
ADDITION = {".adv": 'var added{0} = 1\nscript added{0} on event "Added{0}" {{ delay(5) }}\n',
            ".carl": "added{0} : int\n",
            ".scriptarin": "class Added{0}; spawned; var Count: integer;\n",
            ".rea": "Added{0} = {{ Count: int }}\n"}
WAIT = r'\b(?:sayLine|SayLine|delay|wait|walkToObj|WalkTo)\((?:"[^"\n]*"|[^()"\n]|\([^()\n]*\))*\)'


def fabula(*arguments, commands=()):
    return subprocess.run(["fabula", *arguments], input="\n".join(commands), capture_output=True, text=True)


def play(game, commands, *more):
    done = fabula("run", game, "--trace", "json", *more, commands=commands)
    return done.returncode, done.stdout


def keep_behaviour(rng, text, suffix):
    lines = [" " * rng.randrange(4) + line.strip() + rng.choice(("", "\n", f"\n{COMMENT[suffix]} moved"))
             for line in text.splitlines()]
    return "\n".join(lines) + "\n" + ADDITION[suffix].format(rng.randrange(10 ** 9))


def keep_state(rng, text, suffix):
    """Rewords lines, changes delays, and puts statements before and after waits."""
    text = re.sub(r'([sS]ayLine\(\w+, ")', lambda line: line[1] + rng.choice(("", "Well. ")), text)
    text = re.sub(r"\b(delay|wait)\((\d+)\)", lambda wait: f"{wait[1]}({int(wait[2]) + rng.randrange(2)}.25)", text)
    added = {".adv": 'log("added")', ".scriptarin": 'Log("added");'}.get(suffix)
    if added:
        text = re.sub(rf"^( +)({WAIT};?)$(?!\n *else)", lambda line: rng.choice(
            (line[0], f"{line[1]}{added} {line[2]}", f"{line[0]} {added}")), text, flags=re.M)
    return text


def do_harm(rng, text, suffix):
    """Removes or doubles waits."""
    idle = {".adv": 'log("idle")', ".scriptarin": 'Log("idle")'}.get(suffix, "")
    twice = "{0} {0}" if suffix == ".adv" else "{0}; {0}"
    return re.sub(rf"(?<=  ){WAIT}", lambda wait: rng.choice((idle, wait[0], twice.format(wait[0]))), text)


def edited(rng, sample, edit):
    shutil.rmtree("edited", ignore_errors=True)
    shutil.copytree(sample, "edited")
    for path in sorted(Path("edited").rglob("*")):
        if path.suffix in COMMENT:
            path.write_text(edit(rng, path.read_text(), path.suffix))
    return fabula("build", "edited", "-o", "edited.fbc").returncode == 0


def contents(save):
    held = json.loads(fabula("dump", "save", save).stdout)
    for task in held["tasks"]:
        task.pop("options", None)
    return held


def main(sample, rounds="3", seed="1"):
    rng = random.Random(int(seed))
    walkthrough = sorted(Path(sample).glob("*.play"))[0].read_text().splitlines()
    commands = [line for line in walkthrough if line and not line.startswith(("#", "expect"))]
    assert fabula("build", sample, "-o", "old.fbc").returncode == 0
    for _ in range(int(rounds)):
        cut = rng.randrange(len(commands))
        unsettled = commands[cut] + ("" if commands[cut].startswith(("wait", "print")) else " &")
        before = commands[:cut] + [unsettled, f"wait {rng.randrange(1200)}ms", "save old.save"]
        rest = ["wait 10s"] + commands[cut + 1:cut + 15]
        status, whole = play("old.fbc", before + rest)
        head = play("old.fbc", before)[1]

        assert edited(rng, sample, keep_behaviour)
        assert play("edited.fbc", rest, "--load", "old.save") == (status, whole[len(head):]), before
        assert fabula("compat", "old.fbc", "edited.fbc").returncode == 0

        assert edited(rng, sample, keep_state)
        assert play("edited.fbc", ["save new.save"], "--load", "old.save") == (0, ""), before
        assert contents("new.save") == contents("old.save"), before
        assert fabula("compat", "old.fbc", "edited.fbc").stdout == ""

        if edited(rng, sample, do_harm):
            refusal = fabula("run", "edited.fbc", "--load", "old.save").stderr.splitlines()[1:-1]
            warnings = fabula("compat", "old.fbc", "edited.fbc", "--format", "json").stdout
            messages = [each["message"] for each in json.loads(warnings)["diagnostics"]]
            assert all(any(line.endswith(message) for message in messages) for line in refusal), refusal
            assert play("edited.fbc", ["wait 10s"], "--load", "old.save", "--load-anyway")[0] == 0, before
    print("held")


if __name__ == "__main__":
    main(*sys.argv[1:])
