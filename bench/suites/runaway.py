"""How soon the limit on steps ends each kind of endless loop, and that large jobs finish within it."""
import json
import resource
import subprocess

from harness import Bench, BenchError

Files = dict[str, str]


def init(code: str, declarations: str = "") -> Files:
    return {"game.scriptarin": f"{declarations}\nclass Main; state Run; begin init:\n{code}\nend;\n"}


def story(text: str) -> Files:
    return {"game.adv": text}


def manifest(**keys: object) -> Files:
    return {"fabula.json": json.dumps(keys)}


def doubled(name: str, letters: str, times: int) -> str:
    return f'{name} := "{letters}"; for Time := 1 to {times} do {name} := {name} + {name};'


def many(pattern: str, count: int) -> str:
    return "\n".join(pattern.replace("@", str(number)) for number in range(count))


GLOBALS = "var S, T: string; var N: integer; var A, B: array of integer; var L, M: array of string;"
GLOBALS += " var D: dictionary of integer to integer;"
TEXTS = doubled("S", "ab", 22) + doubled("T", "ab", 22)
ANTS = "class Ant; spawned; event OnPoke(); begin end;"
NEST = "for I := 1 to 10000 do begin var One: Ant := spawn Ant; One.Position := Point(I mod 100, I div 100); end;"
CAVES = ('GenerateMap("m", 512, 512); var From := NearestOpen("m", Point(0, 0)); '
         'var Goal := NearestOpen("m", Point(511, 511));')
ANYWHERE = 'NearestOpen("m", Point(Random(512), Random(512)))'
PILLARS = " ".join(f"hole ({x}, {y}) ({x + 20}, {y + 3}) ({x + 18}, {y + 30}) ({x - 2}, {y + 25})"
                   for x in range(20, 500, 50) for y in range(20, 400, 40))
UNITS = ("Unit = { Position: Vector2; Life: float32; Hit: Hitting }\n"
         "Hitting = TARGET Unit; RADIUS 3.0; TRANSFER CONSTANT Life - 1\n")
WORLD = "WORLD {\n" + ";\n".join(f"Unit {{ Position = ({n % 300}, {n // 300}) }}" for n in range(100_000)) + "}"


def grid(tile: str) -> Files:
    rows = ["." + tile * 511] + [tile * 512] * 511
    return manifest(maps={"m": "m.map"}) | {"m.map": "type octile\nheight 512\nwidth 512\nmap\n" + "\n".join(rows)}


def forever(body: str, before: str = "", declarations: str = "") -> Files:
    return init(f"{before}\nwhile true do begin {body} end;", GLOBALS + declarations)


def searches(**world: object) -> Files:
    return forever('PathLength("m", From, Goal);', CAVES) | manifest(world=world)


ENDLESS: dict[str, Files] = {
    "empty": forever("N := 1;"),
    "2,000 statements": forever(many("N := (N * 31 + @) mod 1000003;", 2000)),
    "calls of 2,000 statements": forever("Mix();", "SetLength(A, 9);",
                                         f"procedure Mix(); begin {many('A[@ mod 9] += N;', 2000)} end;"),
    "a script's 500 statements": story(f"var n = 0 Loop {{ {many('varSet(n, n + 1)', 500)} }}"),
    "paths": searches(),
    "paths, 4 moves": searches(moves=4),
    "paths, Dijkstra": searches(search="dijkstra"),
    "paths, open ground": forever('FindPath("m", Point(0, 0), Point(511, 300));') | grid("."),
    "sight": forever('CanSee("m", Point(0, 0), Point(511, 300));') | grid("."),
    "NearestOpen": forever('NearestOpen("m", Point(511, 511));') | grid("@"),
    "GenerateMap": forever('GenerateMap("m", 512, 512);'),
    "GenerateMap and a search": forever(CAVES + 'PathLength("m", From, Goal);'),
    "Nearby": forever("Nearby(Point(50, 50), 40);", NEST, ANTS),
    "walks": story(f"room r {{ {PILLARS} player p at (0, 0) }}\n"
                   "Loop { Race { walkToPos(p, 500, 420) varSet(n, 1) } } var n = 0"),
    "prepending": forever('S := "x" + S;'),
    "appending": forever('S := S + "x";'),
    "appending to a shared text": forever('T := S; S := S + "x";'),
    "joining long texts": forever("var U: string := S + T;", TEXTS),
    "joining short texts": forever('S := "a" + N + "b" + N + "c" + N + "d" + N + "e";', "N := 1234567;"),
    "comparing texts": forever("if S = T then N := 1;", TEXTS),
    "comparing arrays": forever("if A = B then N := 1;", "SetLength(A, 100000); SetLength(B, 100000);"),
    "an array as text": forever('S := "" + A;', "SetLength(A, 100000);"),
    "a real as text": forever('S := "" + N / 7;', "N := 1;"),
    "substrings": {"game.carl": 'action start { s : string s = "é"; while ([length s] < 100000) { s = s + s; }\n'
                                "t : string while (true) { t = [substring s 99999 1]; } }"},
    "parsing": forever("N := ToInt(S);", doubled("S", "0", 20)),
    "copying numbers": forever("B := A; B[0] := 1;", "SetLength(A, 1000000);"),
    "copying texts": forever('M := L; M[0] := "a";', 'for I := 1 to 100000 do Append(L, "" + I);'),
    "copying short arrays": forever("B := A; B[0] := 1;", "SetLength(A, 3);"),
    "SetLength": forever("SetLength(A, 0); SetLength(A, 1000000);"),
    "all of a class": forever("for One in Ant do break;", NEST, ANTS),
    "sends to a class": init(NEST + "send Echo.Again();",
                             ANTS + "class Echo; event OnAgain(); begin send Ant.Poke(); send Echo.Again(); end;"),
    "spawn and destroy": forever("destroy spawn Ant;", "", ANTS + " state Busy; begin init: Position.X := 1; end;"),
    "adding and removing keys": forever("N++; D[N] := 1; Remove(D, N - 100000);"),
    "copying dictionaries": forever("var E := D; E[0] := 1;", "for I := 1 to 100000 do D[I] := I;"),
    "long keys": forever("Known[S + 1] := true;", TEXTS, "var Known: dictionary of string to boolean;"),
    "inserting": forever("Insert(A, 1, 1); Delete(A, 1);", "SetLength(A, 1000000);"),
    "sorting": forever("Shuffle(A); Sort(A);", "for I := 1 to 100000 do Append(A, I);"),
    "splitting": forever('L := Split(S, "a");', doubled("S", "ab", 16)),
    "searching texts": forever('N := IndexOf(S, T + "b");', doubled("S", "a", 20) + doubled("T", "a", 10)),
    "capitals": forever("T := UpperCase(S);", doubled("S", "é", 16)),
    "powers": forever("N++; var X := Pow(N, 1.5) + Atan2(N, 2) + Ln(N);", "N := 7;"),
    "logging": forever("Log(N);"),
    "logging long texts": forever("Log(S);", doubled("S", "ab", 16)),
    "effects": story("room r { player p } Loop { setPosition(p, 1.5, 2.5) }"),
    "host functions": forever("rumble(0.5);") | manifest(host=[{"name": "rumble", "takes": ["real"]}]),
    "events, actions": {"game.carl": 'action start { fireEvent "start"; }'},
    "events, scripts": story('script a on start { fireEvent("start") }'),
    "events, 1,000 waiters": story(many('script w@ on start { Loop { waitEvent("A") } }', 1000)
                                   + 'script a on start, event "A" { fireEvent("A") }'),
    "events, 1,000 guards": story(many('script w@ on event "A" if (n = @) { log(1) }', 1000)
                                  + 'var n = -1 script a on start, event "A" { fireEvent("A") }'),
    "1,000 endings": story(many("ending e@ when n = @", 1000) + "\nvar n = -1 Loop { delay(0) }"),
    "messages": init("send Echo.Again();", "class Echo; event OnAgain(); begin send Echo.Again(); end;"),
    "states": {"game.scriptarin": "class Door; state Open; initial; begin init: goto Shut; end;\n"
                                  "state Shut; begin init: goto Open; end;"},
    "forks": story(f"var n = 0 Loop {{ All {{ {many('varSet(n, @)', 20)} }} }}"),
    "sums of 100,000 units": forever("for U in Unit do begin U.Life := sum(Unit.Life); break; end;") | {
        "units.rea": UNITS + WORLD},
}

FINITE: dict[str, Files] = {
    "50 MB by appending": init('for I := 1 to 4000000 do S := S + "line " + I + "\\n";', GLOBALS),
    "3,000 paths": init(f'GenerateMap("m", 512, 512); for I := 1 to 3000 do PathLength("m", {ANYWHERE}, {ANYWHERE});'),
    "the largest map": init('GenerateMap("m", 4096, 4096);'),
    "a million logs": init("for I := 1 to 1000000 do Log(I);"),
    "sorting a million": init("for I := 1 to 1000000 do Append(A, Random(1000000000)); Sort(0, Length(A) - 1);",
                              GLOBALS + """
        procedure Sort(Low, High: integer);
        begin
          var I: integer := Low; var J: integer := High; var Pivot: integer := A[(Low + High) div 2];
          while I <= J do begin
            while A[I] < Pivot do I++;
            while A[J] > Pivot do J--;
            if I <= J then begin var Kept: integer := A[I]; A[I] := A[J]; A[J] := Kept; I++; J--; end;
          end;
          if Low < J then Sort(Low, J);
          if I < High then Sort(I, High);
        end;"""),
    "100,000 units": {"units.rea": UNITS + WORLD},
}


def seconds_to_end(bench: Bench, name: str, files: Files, endless: bool) -> float:
    """In CPU time. The trace is written as JSON, which costs the most, and thrown away."""
    paths = [bench.write(f"{name}/{file}", text) for file, text in files.items()]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([bench.build / "fabula", "run", paths[0].parent, "--for", "1s", "--trace", "json"],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != int(endless) or ("steps at one instant" in done.stderr) != endless:
        raise BenchError(f"{name} ended with status {done.returncode}: {done.stderr[:600]}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(bench: Bench) -> None:
    bench.fabula()
    for name, files in ENDLESS.items():
        if bench.wants(name):
            bench.figure(f"endless: {name}", seconds_to_end(bench, name, files, True), "s", 12)
    for name, files in FINITE.items():
        if bench.wants(name):
            bench.figure(f"finishes: {name}", seconds_to_end(bench, name, files, False), "s")
