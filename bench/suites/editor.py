"""How soon the language server follows a keystroke in a game of 20,000 lines."""
import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from harness import Bench, BenchError
from suites.compile import write_game

LINES = 20_000

# Where in a file's middle a line is typed, and what.
TYPED = {
    "adv": ("  varIncr(", "  if (visits7 > 1) sayLine(hero, description(gate12))"),
    "carl": ("  return due;", "  due = [toll12 (carts + 1) rate];"),
    "scriptarin": ("    wait until", "    if Post7.Letters > 1 then send Post12.Mail(Due(2));"),
    "rea": ("REMOVE", "REMOVE Mill7 WHEN Owner > count(Mill12);"),
}


class Editor:
    def __init__(self, fabula: Path, path: Path) -> None:
        self.server = subprocess.Popen([fabula, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.document: dict[str, Any] = {"uri": path.as_uri(), "version": 0}
        self.send("initialize", {"rootUri": path.parent.as_uri(), "capabilities": {}}, id=0)
        self.send("textDocument/didOpen", {"textDocument": {**self.document, "text": path.read_text()}})
        if self.wait_for_errors():
            raise BenchError(f"{path} has errors")

    def send(self, method: str, parameters: object, **more: int) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        header = self.server.stdout.readline()
        if not header:
            raise BenchError("the server has gone")
        return json.loads(self.server.stdout.read(int(header.split()[1]) + 2))

    def wait_for_errors(self) -> list[Any]:
        while True:
            published = self.receive().get("params", {})
            if {key: published.get(key) for key in self.document} == self.document:
                return [each for each in published["diagnostics"] if each["severity"] == 1]

    def insert(self, line: int, column: int, text: str) -> None:
        self.document["version"] += 1
        place = {"line": line, "character": column}
        change = {"range": {"start": place, "end": place}, "text": text}
        self.send("textDocument/didChange", {"textDocument": self.document, "contentChanges": [change]})

    def type_line(self, line: int, text: str) -> tuple[list[float], list[float]]:
        """Asks for completion with each keystroke. Gives the milliseconds to that answer, and to the diagnostics."""
        self.insert(line, 0, "\n")
        self.wait_for_errors()
        completions: list[float] = []
        diagnostics: list[float] = []
        offered = 0
        for column, letter in enumerate(text):
            began = time.perf_counter()
            self.insert(line, column, letter)
            position = {"line": line, "character": column + 1}
            self.send("textDocument/completion", {"textDocument": self.document, "position": position}, id=1)
            while len(completions) == column or len(diagnostics) == column:
                message = self.receive()
                elapsed = 1000 * (time.perf_counter() - began)
                if message.get("id") == 1:
                    completions.append(elapsed)
                    offered += len(message["result"]["items"])
                elif message["params"].get("version") == self.document["version"]:
                    diagnostics.append(elapsed)
                    errors = [each for each in message["params"]["diagnostics"] if each["severity"] == 1]
        if errors or not offered:
            raise BenchError(f"{offered} names were offered, and the finished line has the errors {errors}")
        return completions, diagnostics


def run(bench: Bench) -> None:
    fabula = bench.fabula()
    for per_file in (2_000, LINES):
        for extension in filter(bench.wants, TYPED):
            for old in bench.folder.glob(f"{extension}{LINES}/*"):
                old.unlink()
            path = write_game(bench, extension, LINES, per_file)
            before, text = TYPED[extension]
            lines = path.read_text().splitlines()
            line = next(at for at in range(len(lines) // 2, len(lines)) if lines[at].startswith(before))
            editor = Editor(fabula, path)
            with editor.server:
                completions, diagnostics = editor.type_line(line, text)
            label = f".{extension}, files of {per_file:,} lines"
            for name, times, target in (("diagnostics", diagnostics, 200), ("completion", completions, 50)):
                bench.figure(f"{label}: {name}, median", statistics.median(times), "ms")
                bench.figure(f"{label}: {name}, slowest", max(times), "ms", target)
