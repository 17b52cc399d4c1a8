"""Building and linting 10,000 and 100,000 lines of each language, beside luac."""
from pathlib import Path

from harness import Bench

LINES_PER_FILE = 2000

# Each template is ten lines. {i} numbers a copy, and {j} is the next one, round in a ring.
TEMPLATES = {
    "carl": """\
function toll{i} takes carts : int rate : int returns int {{
  due : int
  due = carts * rate + {i};
  while due > 100 {{ due = due - rate; }}
  if due < 0 {{ playSound "coin{i}"; }}
  elseif carts > 3 {{
    due = [toll{j} (carts - 1) rate];
  }}
  return due;
}}
""",
    "adv": """\
var visits{i} = 0
room yard{i} "A yard" {{ object gate{i} at (40, 20) }}
script open{i} on Open gate{i} {{
  varIncr(visits{i}, 1)
  if (visits{i} > 2) do sayLine(hero, "Again, " + visits{i} + " times now.")
  else Seq {{
    All {{ walkToObj(hero, gate{i}) playSound("hinge") }}
    setRoom(yard{j})
  }}
}}
""",
    "scriptarin": """\
class Post{i};
var Letters: integer;
function Due(Rate: integer): integer; begin result := Letters * Rate + {i}; end;
event OnMail(Count: integer); begin Letters += Count; end;
state Sorting;
begin
  loop:
    wait until Due(2) > 100;
    if Letters > 3 then send Post{j}.Mail(Letters - 1) else Letters := 0;
end;
""",
    "rea": """\
Mill{i} = {{ Position: Vector2; Owner: int; Grain: Var float32;
  Full: Rule bool; Grind: Grinding{i} }}
Grinding{i} = TARGET Mill{j};
  RESTRICTION Owner = Owner; RADIUS 50.0;
  TRANSFER Grain + Grain * 0.5;
  THRESHOLD Grain 10.0;
  OUTPUT Full := true
RULE Mill{i}.Owner := if Full then Owner + 1 else Owner;
REMOVE Mill{i} WHEN Grain < 0;
WORLD {{ mill{i} = Mill{i} {{ Position = ({i}, 0); Grain = 2 }} }}
""",
    "lua": """\
function toll{i}(carts, rate)
  local due
  due = carts * rate + {i}
  while due > 100 do due = due - rate end
  if due < 0 then playSound("coin{i}")
  elseif carts > 3 then
    due = toll{j}(carts - 1, rate)
  end
  return due
end
""",
}
PREAMBLES = {
    "carl": "action start { print [toll0 1 2]; }\n",
    "adv": "verbs Open\nroom home { player hero }\nsetRoom(yard0)\n",
}


def write_game(bench: Bench, extension: str, lines: int, lines_per_file: int = LINES_PER_FILE) -> Path:
    count, per_file = lines // 10, lines_per_file // 10
    for first in range(0, count, per_file):
        copies = (TEMPLATES[extension].format(i=i, j=(i + 1) % count) for i in range(first, first + per_file))
        preamble = PREAMBLES.get(extension, "") if first == 0 else ""
        path = bench.write(f"{extension}{lines}/part{first:06}.{extension}", preamble + "".join(copies))
    return path


def run(bench: Bench) -> None:
    fabula = bench.fabula()
    for extension in filter(bench.wants, ("carl", "adv", "scriptarin", "rea")):
        small, large = (write_game(bench, extension, lines).parent for lines in (10_000, 100_000))
        commands: dict[str, list[str | Path]] = {}
        for size, game in (("10,000", small), ("100,000", large)):
            commands[f"build {size}"] = [fabula, "build", game, "-o", "out.fbc"]
            commands[f"lint {size}"] = [fabula, "lint", game]
        if extension == "carl" and bench.has("luac5.4"):
            commands["luac 100,000"] = ["luac5.4", "-o", "out.luac", write_game(bench, "lua", 100_000, 100_000)]
        timings = bench.race(commands)
        for name, timing in timings.items():
            bench.figure(f".{extension}: {name} lines", timing.seconds, "s")
        build = timings["build 100,000"]
        bench.figure(f".{extension}: ten times the lines", build.seconds / timings["build 10,000"].seconds, "times", 12)
        bench.figure(f".{extension}: peak memory", build.peak_mib, "MiB", 150)
        if "luac 100,000" in timings:
            bench.figure(f".{extension}: beside luac", build.seconds / timings["luac 100,000"].seconds, "times", 10)
