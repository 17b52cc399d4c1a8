"""One trial: a game is played and saved after every request, and each save is loaded in the edited game and judged."""
import copy
import json
import random
import subprocess
from dataclasses import dataclass, field

from edits import CLASSES, EDITS, Editor, Unfit
from tree import NoRightAnswer
from writers import WRITERS

UNEDITED = "unedited"
VERDICTS = RIGHT, REFUSED, WRONG = "right", "refused", "wrong"
TRACED = ("log", "sayLine", "options", "walkToObj", "inventoryAdd")
LONGEST_SOURCE = 110  # In lines, so that an example can be read.


class Broken(Exception):
    """The trial says nothing about saves: a game doesn't compile, or doesn't play as its model does."""


@dataclass
class Sequel:
    """A play from the load on, with the events that one right reading of the save gives it. None if there is none."""
    requests: list
    expected: list | None
    got: list = field(default_factory=list)


@dataclass
class Save:
    before: list
    past: list
    sequels: list
    verdict: str = RIGHT
    reason: str = ""


def perform(machine, request):
    getattr(machine, request["op"])(**{key: value for key, value in request.items() if key != "op"})
    return request


def sequels(readings, rng):
    found = []
    for machine in readings:
        machine.events = []
        requests = []
        try:
            for step in range(machine.PLAY_LENGTH + 1):
                if step in (0, 1, 2, 4, 8, machine.PLAY_LENGTH):
                    requests += [perform(machine, probe) for probe in machine.probes()]
                requests.append(perform(machine, machine.next_request(rng)))
        except NoRightAnswer:
            continue
        found.append(Sequel(requests, machine.events))
    return found or [Sequel([{"op": "advance", "ms": 10000}], None)]


def serve(program, folder, game, requests):
    """Gives each request's reply, with its events in the model's form under `events`."""
    done = subprocess.run([program, "serve", game], cwd=folder, capture_output=True, text=True,
                          input="".join(json.dumps(request) + "\n" for request in requests))
    replies, events = [], []
    for line in map(json.loads, done.stdout.splitlines()):
        if line.get("effect") in TRACED:
            events.append([line["t"], line["effect"], *line["args"]])
        elif "status" in line:
            request = requests[len(replies)]
            if line["status"] != "ok":
                events.append([line["t"], line["status"], line.get("error")])
            elif request["op"] == "get":
                events.append([line["t"], "value", request["name"], line["value"]])
            elif request["op"] == "look":
                events.append([line["t"], "on offer", *sorted(line["value"]["options"])])
            replies.append(line | {"events": events})
            events = []
    if len(replies) != len(requests):
        raise Broken(f"serve {game} ended with status {done.returncode}: {done.stderr}")
    return replies


def events_of(replies):
    return [event for reply in replies for event in reply["events"]]


def agreement(first, second):
    """How many events two traces share before they part."""
    return next((index for index, pair in enumerate(zip(first, second)) if pair[0] != pair[1]),
                min(len(first), len(second)))


class Trial:
    def __init__(self, seed, first_edits):
        self.rng = rng = random.Random(seed)
        first = None if rng.random() < 0.05 else rng.choice(first_edits)
        self.kind = EDITS[first][0] if first else UNEDITED
        while not self.write(first):
            pass
        if first:
            no_less_ordinary = CLASSES[:CLASSES.index(self.kind) + 1]
            others = [name for name, (kind, _) in EDITS.items() if kind in no_less_ordinary]
            count = rng.choice((1, 1, 2, 3))
            for name in rng.sample(others, len(others)):
                if len(self.edits) < count:
                    self.try_edit(name)
        self.saves = []
        self.compat = None

    def write(self, first_edit):
        self.writer = self.rng.choice(list(WRITERS.values()))(self.rng)
        self.old = self.writer.game()
        if sum(text.count("\n") for text in self.old.sources().values()) > LONGEST_SOURCE:
            return False
        self.new = copy.deepcopy(self.old)
        self.editor = Editor(self.new, self.writer)
        self.edits = []
        return not first_edit or self.try_edit(first_edit)

    def try_edit(self, name):
        try:
            self.editor.apply(name)
        except Unfit:
            return False
        self.edits.append(name)
        return True

    def run(self, program, saver, folder):
        self.write_games(folder)
        self.make_saves(saver, folder)
        requests = [request for index, save in enumerate(self.saves) for sequel in save.sequels
                    for request in ({"op": "load", "file": f"{index}.save"}, *sequel.requests)]
        replies = iter(serve(program, folder, "new", requests))
        # A module tells `compat` which release made the saves.
        subprocess.run([saver, "build", "old", "-o", "old.fbc"], cwd=folder, capture_output=True, check=True)
        self.compat = subprocess.run([program, "compat", "old.fbc", "new"], cwd=folder,
                                     capture_output=True, text=True)
        for save in self.saves:
            for sequel in save.sequels:
                load = next(replies)
                sequel.got = events_of([next(replies) for _ in sequel.requests])
            self.judge(save, load)
        self.confirm_a_refusal(program, folder)

    def write_games(self, folder):
        for name, game in (("old", self.old), ("new", self.new)):
            (folder / name).mkdir(parents=True, exist_ok=True)
            for path, text in game.files().items():
                (folder / name / path).write_text(text)

    def make_saves(self, saver, folder):
        machine, edited = self.writer.Machine(self.old), self.writer.Machine(self.new)
        played = [perform(machine, {"op": "start"})]
        requests = list(played)
        for index in range(machine.PLAY_LENGTH):
            played.append(perform(machine, machine.next_request(self.rng)))
            requests += [played[-1], {"op": "save", "file": f"{index}.save"}]
            self.saves.append(Save(list(played), machine.events[-4:], sequels(machine.readings(edited), self.rng)))
        expected = machine.events
        got = events_of(serve(saver, folder, "old", requests))
        if got != expected:
            index = agreement(expected, got)
            raise Broken(f"the old game gave {got[index:index + 1]}, and its model {expected[index:index + 1]}")

    def judge(self, save, load):
        if load["status"] == "refused":
            save.verdict, save.reason = REFUSED, load["error"]
            if self.compat.returncode != 1 or "save-hazard" not in self.compat.stdout:
                save.verdict, save.reason = WRONG, f"refused, but compat names no hazard: {load['error']}"
        elif load["status"] != "ok":
            save.verdict, save.reason = WRONG, f"the load gave '{load['status']}': {load.get('error')}"
        elif save.sequels[0].expected is None:
            save.verdict, save.reason = WRONG, "it loaded, though there is no right way to go on"
        elif all(sequel.got != sequel.expected for sequel in save.sequels):
            save.verdict, save.reason = WRONG, "it went on otherwise"
        if self.kind == UNEDITED and save.verdict == REFUSED:
            save.verdict = WRONG

    def confirm_a_refusal(self, program, folder):
        """`serve` has no exit status for a load, so `run` is asked about one of the refused saves."""
        for index, save in [each for each in enumerate(self.saves) if each[1].verdict == REFUSED][:1]:
            done = subprocess.run([program, "run", "new", "--load", f"{index}.save"], cwd=folder, input="",
                                  capture_output=True, text=True)
            if done.returncode != 1:
                save.verdict, save.reason = WRONG, f"serve refused it, but run --load gave status {done.returncode}"
