"""`text extract` beside `build`, on games of up to 50,000 lines in 10 languages."""
import csv
import io
import random
import shutil

from harness import Bench, BenchError

LANGUAGES = ("ar", "de", "es", "fr", "it", "ja", "pl", "pt-BR", "ru", "zh-Hans")
SIZES = (12_500, 25_000, 50_000)
LINES_IN_SCRIPT, SCRIPTS_IN_FILE = 20, 50


def write_game(bench: Bench, lines: int, edited: bool) -> None:
    """Edited, every script is renamed and moved to another file, and every third line reworded."""
    dice = random.Random(1)
    words = ["".join(dice.choices("abcdefghiklmnoprstuw", k=dice.randint(2, 8))) for _ in range(5000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    pool = dice.choices(words, weights, k=8 * lines)
    files = lines // LINES_IN_SCRIPT // SCRIPTS_IN_FILE + 1
    texts = [""] * files
    for script in range(lines // LINES_IN_SCRIPT):
        body = ""
        for line in range(script * LINES_IN_SCRIPT, (script + 1) * LINES_IN_SCRIPT):
            said = " ".join(pool[8 * line:8 * line + 8]) + (" indeed" if edited and line % 3 == 0 else "")
            body += {0: f'  pip: "{said} " + coins + "."\n',
                     1: f'  pip: $"{said} {{coins, plural, one {{# coin}} other {{# coins}}}}."\n',
                     2: '  sal: "Yes."\n'}.get(line % 10, f'  {"pip" if line % 2 else "sal"}: "{said}."\n')
        name = f"{'scene' if edited else 'talk'}{script}"
        file = script % files if edited else script // SCRIPTS_IN_FILE
        texts[file] += f'script {name} on event "E{script}" {{\n{body}}}\n'
    bench.write("game/main.adv", "var coins = 3\nroom hall { player pip character sal }\n")
    for number, text in enumerate(texts):
        bench.write(f"game/part{number:03}.adv", text)


def sheet(bench: Bench) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(bench.time([bench.fabula(), "text", "sheet", "game"]).output)))


def translate(bench: Bench, rows: list[dict[str, str]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([("id", "translation"), *((row["id"], "ż" + row["text"]) for row in rows)])
    returned = bench.write("sheet.csv", text.getvalue())
    bench.time([bench.fabula(), "text", "import", "game", returned, "--language", "ar"])
    for language in LANGUAGES[1:]:
        shutil.copy(bench.folder / "game/text/ar.po", bench.folder / f"game/text/{language}.po")


def run(bench: Bench) -> None:
    fabula = bench.fabula()
    bench.rebuild = False
    folder = bench.folder / "game"
    costs = []
    for lines in SIZES:
        if not bench.wants(str(lines)):
            continue
        shutil.rmtree(folder, ignore_errors=True)
        write_game(bench, lines, edited=False)
        untranslated = bench.race({"build": [fabula, "build", "game", "-o", "game.fbc"]})["build"].seconds
        before = sheet(bench)
        translate(bench, before)
        same = bench.race({"build": [fabula, "build", "game", "-o", "game.fbc"],
                           "extract": [fabula, "text", "extract", "game"]})
        write_game(bench, lines, edited=True)
        shutil.copytree(folder / "text", bench.folder / "text", dirs_exist_ok=True)
        timings = []
        for _ in range(bench.runs):
            shutil.copytree(bench.folder / "text", folder / "text", dirs_exist_ok=True)
            timings.append(bench.time([fabula, "text", "extract", "game"]).seconds)
        edited, build = sorted(timings)[len(timings) // 2], same["build"].seconds
        ids = {(row["script"][4:], number % LINES_IN_SCRIPT): row["id"] for number, row in enumerate(before)}
        after = sheet(bench)
        if len(after) != lines:
            raise BenchError(f"the game has {len(after)} lines, not {lines}")
        lost = sum(ids[row["script"][5:], number % LINES_IN_SCRIPT] != row["id"] for number, row in enumerate(after))
        bench.figure(f"{lines} lines: build without translations", untranslated, "s")
        bench.figure(f"{lines} lines: build", build, "s")
        bench.figure(f"{lines} lines: extract, nothing changed", same["extract"].seconds / build, "builds", 3)
        bench.figure(f"{lines} lines: extract, all moved, a third reworded", edited / build, "builds", 3)
        bench.figure(f"{lines} lines: ids that changed in that", lost, at_most=0)
        costs.append(edited / lines)
    if len(costs) > 1:
        bench.figure("extract: a line's cost, largest game over smallest", costs[-1] / costs[0], "times", 1.5)
