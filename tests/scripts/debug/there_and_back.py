#!/usr/bin/env python3
"""Steps through a game at random, forwards and backwards, and checks that each point always looks the same.

usage: there_and_back.py SEED GAME PLAY_FILE

A first session only steps forwards, and notes each point. A second wanders among those points. A third plays the game
at full speed and walks back from its end; that must agree with a fourth, in which a watch made every statement seen.
"""

import random
import re
import subprocess
import sys

POINTS = 40
MARK = '"mark" = mark\n'
LOOK = 'print "mark"\nbacktrace\nlocals\ntasks\nnet\nlook\ninventory\nprint random(1000000)\nprint "mark"\n'


def session(game, play, moves):
    """What is seen after each move, and what the moves themselves printed."""
    typed = "".join(f"{move}\n{LOOK}" for move in moves)
    done = subprocess.run(["fabula", "debug", game, "--input", play], input=typed, text=True, capture_output=True)
    complaints = set(done.stderr.splitlines()) - {"error: no routine is running"}
    assert done.returncode == 0 and not complaints, done.stderr
    parts = done.stdout.split(MARK)
    assert len(parts) == 2 * len(moves) + 1
    return parts[1::2], parts[0::2]


def effects(printed):
    return [line for line in "".join(printed).splitlines() if not re.match(r"Stopped at |> *\d+ \|", line)]


def main():
    seed, game, play = sys.argv[1:]
    seen, printed = session(game, play, ["step"] * POINTS)
    count = next((at for at, text in enumerate(printed) if "Stopped at" not in text))
    assert len(set(seen[:count])) > 3, "the game hardly moves"

    chance = random.Random(seed)
    route = [0]
    for goal in [*(chance.randrange(count) for _ in range(2)), count - 1, 0]:
        while route[-1] != goal:
            route.append(route[-1] + (1 if goal > route[-1] else -1))
    moves = ["step" if here > before else "back" for before, here in zip([-1, *route], route)]
    found, said = session(game, play, moves)
    for point, view in zip(route, found):
        assert view == seen[point], f"point {point} was\n{seen[point]}\nand is now\n{view}"
    assert effects(said) == effects(printed[:count]), "effects were lost or repeated"

    backwards = ["back"] * min(count, 8)
    fast, _ = session(game, play, ["continue", *backwards])
    slow, _ = session(game, play, ["watch 1\ncontinue\ndelete", *backwards])
    for quick, careful in zip(fast, slow):
        assert quick == careful, f"after a run at full speed\n{quick}\nbut after a watched one\n{careful}"


if __name__ == "__main__":
    main()
