#!/usr/bin/env python3
"""Plays random debugger sessions, and checks that each one's recording ends as the session did.

usage: replays.py COUNT
"""

import random
import re
import subprocess
import sys
from pathlib import Path

FILES = {
    "a.adv": """verbs Push
var a = 1
var b = 0
room r { player guy object crate }
script push on Push crate { varSet(a, a + random(5))
  delay(30)
  varSet(b, b + a)
  fireEvent("Mix") }
ending odd when a = 77
""",
    "b.carl": """c : int
action Mix { i : int
  while i < 3 {
    i = i + 1;
    c = c + i;
    a = a + c; } }
""",
    "c.scriptarin": """class Clock;
state Ticking; begin loop:
  b := b + a;
end;
""",
}
COMMANDS = ["step", "step", "step", "next", "back", "back", "continue", "Push crate", "fire Mix", "wait 40ms", "roll 3",
            "break b.carl:5", "break a.adv:7", "break c.scriptarin:3", "delete", "reverse-continue",
            "set a = 77", "set a = a + 5", "set b = b * 2", "set c = c + 1"]
SHOW = "print a\nprint b\nprint c\nprint time\n"


def values(command, lines):
    done = subprocess.run(["fabula", command, "."] + (["--input", "r.play"] if not lines else []), input=lines,
                          capture_output=True, text=True)
    return re.findall(r"^(?:a|b|c|time) = .*", done.stdout, re.MULTILINE), done


for name, text in FILES.items():
    Path(name).write_text(text)
moments = 0
for seed in range(int(sys.argv[1])):
    Path("r.play").unlink(missing_ok=True)
    session = "\n".join(random.Random(seed).choices(COMMANDS, k=30)) + "\ndelete\ncontinue\ncontinue\nrecord r.play\n"
    live, done = values("debug", session + SHOW)
    if "a replay would differ" in done.stderr:
        continue
    recording = Path("r.play").read_text()
    moments += recording.count("@")
    Path("r.play").write_text(recording + SHOW)
    replayed, done = values("run", "")
    if len(live) != 4 or replayed != live:
        sys.exit(f"seed {seed}: {live} but {replayed}\n{session}\n{recording}\n{done.stderr}")
if moments == 0:
    sys.exit("no session changed anything at a stop")
