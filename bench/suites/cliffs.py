"""Forms that could take quadratic time, each at two sizes, and what a call costs in an REA rule."""
from collections.abc import Callable

from harness import Bench, Command

Files = dict[str, str]
SMALL, LARGE = 20_000, 200_000
GLOBALS = """
var S: string; var N: integer; var X: real; var A, B: array of integer; var D: dictionary of integer to integer;
var Lists: dictionary of integer to array of integer; var Rows: array of array of integer;
type Cell = record X, Y: integer; end;
function Push(Onto: array of integer; V: integer): array of integer; begin Append(Onto, V); return Onto; end;
procedure Add(var Onto: array of integer; V: integer); begin Onto := Push(Onto, V); end;
function Later(L, R: integer): boolean; begin return L > R; end;
class Ant; spawned; var Trail: array of integer; class Queen; spawned;
"""
ANTS = "for I := 1 to @ do spawn Ant;"
UNIT = "Unit = { Life: float32 }\n"
UNITS = "for I := 1 to @ do spawn Unit;"
KEYS = "for I := 1 to @ do D[I] := I;"
NUMBERS = "for I := 1 to @ do Append(A, I);"
ACCENTED = 'S := "é"; for I := 1 to @ do S += "a";'


def game(code: str, rules: str = "") -> Files:
    return {"game.scriptarin": f"{GLOBALS}class Main; state Run; begin init:\n{code}\nend;\n", "rules.rea": rules}


# `@` stands for the size.
FORMS: dict[str, Files] = {
    "count in a loop": game("while count(Ant) < @ do spawn Ant;"),
    "count in a rule": game(ANTS + UNITS, UNIT + "RULE Unit.Life := count(Ant)"),
    "a loop over a class that breaks": game(ANTS + "for I := 1 to @ do for One in Ant do break;"),
    "destroying the first of a class": game(ANTS + "while count(Ant) > 0 do destroy Ant;"),
    "a rare class among many": game(ANTS + "spawn Queen; for I := 1 to @ do for One in Queen do N++;"),
    "sum, again and again": game(UNITS + "for I := 1 to @ do X += sum(Unit.Life);", UNIT),
    "sum after each change": game(UNITS + "for U in Unit do begin U.Life := 0.1; X += sum(Unit.Life); end;", UNIT),
    "sum after each destroy": game(UNITS + "for U in Unit do U.Life := 0.1; "
                                           "for U in Unit do begin destroy U; X += sum(Unit.Life); end;", UNIT),
    "a comprehension over a type in a rule": game(
        UNITS + "for U in Unit do U.Life := Random(4);",
        UNIT + "RULE Unit.Life := count([u for u in Unit if u.Life = Life])"),
    "a loop over REA's units that breaks": game(UNITS + "for I := 1 to @ do for U in Unit do break;", UNIT),
    "destroying REA's units": game(UNITS + "for U in Unit do begin destroy U; N += count(Unit); end;", UNIT),
    "indexing a text with an accent": game(ACCENTED + 'for I := 0 to Length(S) - 1 do if S[I] = "a" then N++;'),
    "the same, from both ends": game(ACCENTED + "for I := 0 to @ do if S[I] = substring(S, @ - I, 1) then N++;"),
    "growing and measuring a text": game('while Length(S) < @ do S += "é";'),
    "searching for a part that nearly matches": game(ACCENTED + 'N := IndexOf(S, substring(S, 1, @ div 2) + "b");'),
    "A := Push(A, I)": game("for I := 1 to @ do A := Push(A, I);"),
    "A := A + [I]": game("for I := 1 to @ do A := A + [I];"),
    "an array as a queue": game(NUMBERS + "while Length(A) > 0 do Delete(A, 0);"),
    "sorting": game(NUMBERS + "Sort(A, Later); Sort(A); Shuffle(A); Sort(A);"),
    "keys with the same low bits": game("for I := 1 to @ do D[ShiftLeft(I, 32)] := I;"),
    "records as keys": game("var Seen: dictionary of Cell to boolean; for I := 1 to @ do Seen[Cell(I, -I)] := true;"),
    "removing the first key": game(KEYS + "while Length(D) > 0 do begin for K in D do begin N := K; break; end; "
                                          "Remove(D, N); end;"),
    "appending in a dictionary": game("for I := 1 to @ do Append(Lists[I mod 2], I);"),
    "D[K] := Push(D[K], I)": game("for I := 1 to @ do Lists[I mod 2] := Push(Get(Lists, I mod 2, []), I);"),
    "D[K] := D[K] + a text": game('var T := {1: ""}; for I := 1 to @ do T[1] := T[1] + "abcdefgh";'),
    "Push in an array of arrays": game("SetLength(Rows, 2); "
                                       "for I := 1 to @ do Rows[I mod 2] := Push(Rows[I mod 2], I);"),
    "Push in a field": game("var It := spawn Ant; for I := 1 to @ do It.Trail := Push(It.Trail, I);"),
    "Push through a var parameter": game("for I := 1 to @ do Add(Lists[I mod 2], I);"),
    "taking out, appending and putting back": game("Lists[1] := []; for I := 1 to @ do "
                                                   "begin var Own := Lists[1]; Append(Own, I); Lists[1] := Own; end;"),
    "adding and removing keys": game("for I := 1 to @ do begin D[I] := I; Remove(D, I - 1); "
                                     "D[-1] := I; Remove(D, -1); end;"),
}

# Each rule, and one that does as much without the call.
RULES = {
    "a small function": ("worn(Life)", "Life * 0.5 + 1"),
    "Round": ("Round(Life + 1)", "sqrt(Life + 1)"),
    "Sin": ("Sin(Life + 1)", "sqrt(Life + 1)"),
}


def play(bench: Bench, name: str, files: Files, size: int, *options: str) -> Command:
    paths = [bench.write(f"{name} {size}/{file}", text.replace("@", str(size))) for file, text in files.items()]
    return [bench.build / "fabula", "run", paths[0].parent, "--quiet", *options]


def many_waits(bench: Bench, size: int) -> Command:
    command = play(bench, "waits", game("N++; wait(1);\n" * size), size)
    bench.time([*command, "--input", bench.write("save.play", f"wait 2s\nsave {size}.save\n")])
    return [*command, "--load", f"{size}.save", "--for", "0s"]


def growth(bench: Bench, name: str, command: Callable[[int], Command], small: int, large: int) -> None:
    if bench.wants(name):
        timings = bench.race({"small": command(small), "large": command(large)})
        bench.figure(f"{name}: {timings['large'].seconds * 1000:.0f} ms",
                     timings["large"].seconds / timings["small"].seconds, "times", 20)


def run(bench: Bench) -> None:
    bench.fabula()
    print("The time at the larger size, and how many times that of a tenth of the size it is:")
    for name, files in FORMS.items():
        growth(bench, name, lambda size: play(bench, name, files, size, "--for", "100ms"), SMALL, LARGE)
    growth(bench, "loading among many waits", lambda size: many_waits(bench, size), 1000, 10_000)
    for name, rules in RULES.items():
        if bench.wants(name):
            helper = {"worn.scriptarin": "function worn(Life: real): real; begin return Life * 0.5 + 1; end;"}
            games = {rule: game(UNITS, f"{UNIT}RULE Unit.Life := {rule}") | helper for rule in rules}
            timings = bench.race({rule: play(bench, f"rule {rules.index(rule)}", files, SMALL, "--for", "30s")
                                  for rule, files in games.items()})
            bench.figure(f"a rule with {name}, beside {rules[1]}",
                         timings[rules[0]].seconds / timings[rules[1]].seconds, "times")
