"""Adventure statements, each with its text and its meaning, and a machine that plays them.

A path is the tags from a triggered script down to a statement, through any `run`. A statement's `enter` starts it, and
its `after` is called when one of its children completes. Either gives the next step, or None if the branch stops there.
"""
import copy
import itertools
from dataclasses import dataclass

import tree
from tree import Block, Condition, Gap, Node, indent

LINE_MS = 2500
MS_PER_PIXEL = 10
SPEAKERS = ("guy", "host", "cook")
WALKERS = ("maid", "groom", "page")
SPOTS = {"door": 100, "hearth": 200, "stairs": 400}


def braces(text):
    return "{\n" + indent(text) + "\n}"


def statement(block):
    return block.source() if block.bare and block.lone(tree.Simple) else braces(block.source())


class Say(tree.Line):
    def source(self):
        return f'sayLine({self.speaker}, "{self.text}")'

    def enter(self, machine, path):
        machine.trace("sayLine", self.speaker, self.text)
        machine.wait(path, due=machine.time + LINE_MS)


class Delay(tree.Pause):
    def source(self):
        return f"delay({self.number})"

    def enter(self, machine, path):
        machine.wait(path, due=machine.time + self.number)


@dataclass(eq=False)
class WaitEvent(tree.Place):
    event: str

    def source(self):
        return f'waitEvent("{self.event}")'

    def enter(self, machine, path):
        machine.wait(path, event=self.event)


@dataclass(eq=False)
class Walk(tree.Place):
    """Games are written so that nothing interrupts a walk."""
    walker: str
    spot: str

    def source(self):
        return f"walkToObj({self.walker}, {self.spot})"

    def enter(self, machine, path):
        machine.trace("walkToObj", self.walker, machine.game.name(self.spot))
        distance = abs(SPOTS[self.spot] - machine.positions[self.walker])
        machine.positions[self.walker] = SPOTS[self.spot]
        machine.wait(path, due=machine.time + distance * MS_PER_PIXEL)


class Log(tree.Note):
    def source(self):
        return f'log("{self.text}")'

    def enter(self, machine, path):
        machine.trace("log", self.text)
        return machine.complete(path)


class Increase(tree.Add):
    def source(self):
        return f"varIncr({self.variable}, {self.number})"

    def enter(self, machine, path):
        machine.variables[self.variable] += self.number
        return machine.complete(path)


@dataclass(eq=False)
class Gain(tree.Effect):
    item: str

    def source(self):
        return f"inventoryAdd({self.item})"

    def enter(self, machine, path):
        machine.trace("inventoryAdd", self.item)
        machine.holders[self.item] = machine.player
        return machine.complete(path)


@dataclass(eq=False)
class HandOver(tree.Effect):
    character: str

    def source(self):
        return f"setPlayer({self.character})"

    def enter(self, machine, path):
        machine.player = self.character
        return machine.complete(path)


@dataclass(eq=False)
class Describe(tree.Effect):
    text: str

    def source(self):
        return f'setDescription(inn, "{self.text}")'

    def enter(self, machine, path):
        machine.description = self.text
        return machine.complete(path)


@dataclass(eq=False)
class Report(tree.Effect):
    """Logs what `Gain`, `HandOver` and `Describe` have left."""
    item: str

    def source(self):
        return f'log(player + " " + has({self.item}) + " " + has(host, {self.item}) + " " + description(inn))'

    def enter(self, machine, path):
        held = (str(machine.holders.get(self.item) == who).lower() for who in (machine.player, "host"))
        machine.trace("log", " ".join([machine.player, *held, machine.description]))
        return machine.complete(path)


class Sequence(Block):
    def enter(self, machine, path):
        return self.go_on(machine, path, self.statements)

    def after(self, machine, path, child):
        return self.go_on(machine, path, self.statements[self.statements.index(child) + 1:])

    def go_on(self, machine, path, rest):
        first = next((each for each in rest if not isinstance(each, Gap)), None)
        return machine.descend(path, first) if first else machine.complete(path)


class Wrapper(Node):
    """Runs its body, and completes with it."""

    def source(self):
        return f"{type(self).__name__} {braces(self.body.source())}"

    def enter(self, machine, path):
        return machine.descend(path, self.body)

    def after(self, machine, path, child):
        return machine.complete(path)


class If(tree.Conditional, Wrapper):
    def source(self):
        head = f"if ({self.condition.source()}) "
        if not self.otherwise:
            return head + statement(self.then)
        rest = self.otherwise.source() if self.chained() else statement(self.otherwise)
        return f"{head}{statement(self.then)} else {rest}"

    def enter(self, machine, path):
        arm = self.then if self.condition.holds(machine.variables) else self.otherwise
        return machine.descend(path, arm) if arm else machine.complete(path)


@dataclass(eq=False)
class Cutscene(Wrapper):
    body: Block


@dataclass(eq=False)
class Once(Wrapper):
    body: Block

    def enter(self, machine, path):
        if self.tag in machine.used:
            return machine.complete(path)
        machine.used.add(self.tag)
        return machine.descend(path, self.body)


@dataclass(eq=False)
class Loop(Wrapper):
    body: Block

    def jumps_out(self):
        return bool(self.every(Return))

    def after(self, machine, path, child):
        return machine.descend(path, self.body)


@dataclass(eq=False)
class For(Wrapper):
    """Logs its local at the end of each lap. Games are written so that no `break` leaves it."""
    local: str
    words: list
    body: Block

    def source(self):
        words = ", ".join(f'"{word}"' for word in self.words)
        return f"for ({self.local} in [{words}]) " + braces(f"{self.body.source()}\nlog({self.local})")

    def enter(self, machine, path):
        machine.laps[path[0], self.tag] = 0
        return machine.descend(path, self.body)

    def after(self, machine, path, child):
        lap = machine.laps[path[0], self.tag]
        machine.trace("log", self.words[lap])
        machine.laps[path[0], self.tag] = lap + 1
        return machine.descend(path, self.body) if lap + 1 < len(self.words) else machine.complete(path)


@dataclass(eq=False)
class Word(Node):
    """An option of a `Pick`."""
    text: str
    once = False

    def enter(self, machine, path):
        pick = machine.nodes[path[-2]]
        machine.laps[path[0], pick.tag] = pick.words.index(self.text)
        return machine.descend(path[:-1], pick.body)


@dataclass(eq=False)
class Pick(For):
    """Offers its words, and logs the chosen one at the end."""
    options: list

    def source(self):
        return f"Choose {{ option {self.local} " + super().source().replace("]) {", "]) do {", 1) + " }"

    def enter(self, machine, path):
        machine.trace("options", *self.words)
        machine.wait(path, offered=[option.tag for option in self.options])

    def after(self, machine, path, child):
        machine.trace("log", self.words[machine.laps[path[0], self.tag]])
        return machine.complete(path)


@dataclass(eq=False)
class Script(Wrapper):
    """If it has a parameter, it logs that at its end."""
    name: str
    event: str | None
    body: Block
    parameter: str | None = None

    def source(self):
        if self.parameter:
            body = braces(f"{self.body.source()}\nlog({self.parameter})")
            return f"script {self.name}({self.parameter}: string) {body}"
        trigger = f' on event "{self.event}"' if self.event else ""
        return f"script {self.name}{trigger} {braces(self.body.source())}"

    def after(self, machine, path, child):
        if self.parameter:
            machine.trace("log", machine.nodes[path[-2]].argument)
        return machine.complete(path)


@dataclass(eq=False)
class Run(Wrapper, tree.Simple):
    script: str
    argument: str | None = None

    def source(self):
        return f'run({self.script}, "{self.argument}")' if self.argument else f"run({self.script})"

    def enter(self, machine, path):
        return machine.descend(path, machine.game.script(self.script))


class Goto(Run):
    """Games are written so that it stands last in a triggered script."""

    def jumps_out(self):
        return True

    def source(self):
        return f"goto({self.script})"

    def enter(self, machine, path):
        machine.cancel(path[:1])
        return super().enter(machine, path)


class RunExtracted(tree.Extracted, Wrapper):
    def source(self):
        return f"run({self.name})"


class Jump(tree.Simple):
    def jumps_out(self):
        return True

    def source(self):
        return type(self).__name__.lower()

    def enter(self, machine, path):
        while not isinstance(machine.nodes[path[-1]], self.leaves):
            path = path[:-1]
        machine.cancel(path)
        return machine.complete(path)


class Break(Jump):
    leaves = Loop


class Return(Jump):
    leaves = Script


@dataclass(eq=False)
class Cycle(Wrapper):
    items: list

    def source(self):
        return f"{type(self).__name__} " + braces("\n".join(map(statement, self.items)))

    def tags(self):
        return [item.tag for item in self.items]

    def enter(self, machine, path):
        turn = machine.turns.get(self.tag, 0)
        machine.turns[self.tag] = self.following(turn)
        return machine.descend(path, self.items[turn])

    def following(self, turn):
        return (turn + 1) % len(self.items)

    def turns_after(self, old, turn):
        """Where this may go on, if the statement with the index `turn` was next in `old`."""
        before, now = old.tags(), self.tags()
        coming = [tag for tag in before[turn:] + before[:turn] if tag in now]
        turns = {now.index(coming[0]), (now.index(coming[-1]) + 1) % len(now)}
        return sorted(turns | {0} if turn == 0 else turns)


class Stopping(Cycle):
    def following(self, turn):
        return min(turn + 1, len(self.items) - 1)

    def turns_after(self, old, turn):
        before, now = old.tags(), self.tags()
        past, coming = ([now.index(tag) for tag in part if tag in now] for part in (before[:turn], before[turn:]))
        return sorted({*coming[:1], self.following(past[-1]) if past else 0})


@dataclass(eq=False)
class Fork(Node):
    """An `All`, `Any` or `Race`. Games are written so that no `Any` is in a fork or loop, or runs twice at a time."""
    kind: str
    items: list

    def source(self):
        return f"{self.kind} " + braces("\n".join(map(statement, self.items)))

    def enter(self, machine, path):
        machine.won.discard(self.tag)
        machine.starting[path] = False
        for branch in self.items:
            machine.run(machine.descend(path, branch))
        return self.after(machine, path, None) if machine.starting.pop(path) else None

    def after(self, machine, path, child):
        if path in machine.starting:
            machine.starting[path] = True
            return None
        if self.tag in machine.won or self.kind == "All" and machine.waiting_in(path):
            return None
        if self.kind == "Any":
            machine.won.add(self.tag)
        else:
            machine.cancel(path)
        return machine.complete(path)


@dataclass(eq=False)
class Option(Wrapper):
    text: str
    once: bool
    guard: Condition | None
    body: Block

    def source(self):
        guard = f" if ({self.guard.source()})" if self.guard else ""
        return f'option "{self.text}"{" once" * self.once}{guard} do {statement(self.body)}'


@dataclass(eq=False)
class Choose(Wrapper):
    options: list
    otherwise: Block | None = None

    def source(self):
        last = [f"otherwise {statement(self.otherwise)}"] if self.otherwise else []
        return "Choose " + braces("\n".join([option.source() for option in self.options] + last))

    def arms(self):
        return [option.body for option in self.options]

    def enter(self, machine, path):
        offered = [option for option in self.options if option.tag not in machine.used
                   and (not option.guard or option.guard.holds(machine.variables))]
        if not offered:
            return machine.descend(path, self.otherwise) if self.otherwise else machine.complete(path)
        machine.trace("options", *(option.text for option in offered))
        machine.wait(path, offered=[option.tag for option in offered])


@dataclass(eq=False)
class Game(tree.Game):
    items: tuple
    scripts: list
    twin: str | None = None  # The spot of whose name another room has a thing too.

    def files(self):
        files = super().files()
        if self.twin:
            declared = files["game.adv"].replace(f"object inn.{self.twin}", f"object {self.twin}")
            files["game.adv"] = f"room yard {{ object {self.twin} }}\n{declared}"
        return files

    def script(self, name):
        return next(script for script in self.scripts if script.name == name)

    def triggered(self):
        return [script for script in self.scripts if script.event]

    def renamable(self):
        events = [each.event for each in self.triggered() + self.every(WaitEvent)]
        return [("", name) for name in (*self.variables, *(script.name for script in self.scripts), *events)]

    def sources(self):
        things = [f"player {SPEAKERS[0]}", *(f"character {name}" for name in SPEAKERS[1:] + WALKERS),
                  *(f"object {name} at ({x}, 0)" for name, x in SPOTS.items())]
        scripts = self.scripts + [Script(each.name, None, each.body) for each in self.every(RunExtracted)]
        return {"game.adv": "\n".join([
            " ".join(f"var {name} = {value}" for name, value in self.variables.items()),
            " ".join(f"item {name}" for name in self.items),
            "room inn { " + " ".join(things) + " }",
            *("\n" + script.source() for script in scripts)])}

    def paths(self):
        """Every path, by what an edit can't change of it: the script, the `run` statements and the last tag."""
        def below(node, path, calls):
            path += (node.tag,)
            yield calls + (node.tag,), path
            if isinstance(node, Run):
                yield from below(self.script(node.script), path, calls + (node.tag,))
            for child in node.children():
                yield from below(child, path, calls)

        return dict(each for script in self.triggered() for each in below(script, (), (script.tag,)))


@dataclass(frozen=True)
class Waiting:
    path: tuple
    due: int | None = None
    event: str | None = None
    offered: list | None = None


class Machine:
    PLAY_LENGTH = 36

    def __init__(self, game):
        self.game = game
        self.nodes = {node.tag: node for node in game.walk()}
        self.paths = game.paths()
        self.time = 0
        self.variables = dict(game.variables)
        self.positions = dict.fromkeys(WALKERS, 0)
        self.waiting = []  # Oldest first.
        self.used = set()
        self.won = set()
        self.turns = {}
        self.laps = {}
        self.player = SPEAKERS[0]
        self.holders = {}
        self.description = "inn"
        self.starting = {}  # For each fork that is starting its branches, whether one has completed.
        self.events = []

    def trace(self, effect, *arguments):
        self.events.append([self.time, effect, *arguments])

    def wait(self, path, **until):
        self.waiting.append(Waiting(path, **until))

    def waiting_in(self, path):
        return [each for each in self.waiting if each.path[:len(path)] == path]

    def cancel(self, path):
        for each in self.waiting_in(path):
            self.waiting.remove(each)

    def descend(self, path, child):
        return lambda: child.enter(self, path + (child.tag,))

    def complete(self, path):
        if len(path) > 1:
            return lambda: self.nodes[path[-2]].after(self, path[:-1], self.nodes[path[-1]])

    def run(self, step):
        while step:
            step = step()

    def wake(self, waiting):
        self.waiting.remove(waiting)
        self.run(self.complete(waiting.path))

    def choice(self):
        return next((each for each in reversed(self.waiting) if each.offered is not None), None)

    def offered(self):
        return [self.nodes[tag] for tag in self.choice().offered if tag in self.nodes] if self.choice() else []

    def timed(self):
        return min((each for each in self.waiting if each.due is not None), key=lambda each: each.due, default=None)

    # The requests of `fabula serve`.

    def start(self):
        pass

    def advance(self, ms):
        end = self.time + ms
        while (first := self.timed()) and first.due <= end:
            self.time = first.due
            self.wake(first)
        self.time = end

    def fire(self, name):
        for each in [each for each in self.waiting if each.event and self.game.name(each.event) == name]:
            self.wake(each)
        for script in self.game.triggered():
            if self.game.name(script.event) == name and not self.waiting_in((script.tag,)):
                self.run(self.descend((), script))

    def answer(self, value):
        option = next(option for option in self.offered() if option.text == value)
        choice = self.choice()
        self.waiting.remove(choice)
        if option.once:
            self.used.add(option.tag)
        self.run(self.descend(choice.path, option))

    def look(self):
        self.trace("on offer", *sorted(option.text for option in self.offered()))

    def set(self, name, value):
        self.variables[self.first_name(name)] = value

    def get(self, name):
        self.trace("value", name, self.variables[self.first_name(name)])

    def first_name(self, name):
        return next(each for each in self.variables if self.game.name(each) == name)

    def next_request(self, rng):
        """Something that a player might do now."""
        name = self.game.name
        moves = [(1, {"op": "set", "name": name(rng.choice(("mood", "trust"))), "value": rng.randrange(3)})]
        if offered := self.offered():
            weights = [1 if isinstance(option, Option) and option.body.lone(Break) else 2 for option in offered]
            moves.append((8, {"op": "answer", "value": rng.choices(offered, weights)[0].text}))
        if first := self.timed():
            moves.append((8, {"op": "advance", "ms": first.due - self.time + rng.choice((0, 10, 100))}))
        moves += [(4, {"op": "fire", "name": name(each.event)}) for each in self.waiting if each.event]
        moves += [(1 if self.waiting else 4, {"op": "fire", "name": name(script.event)})
                  for script in self.game.triggered() if not self.waiting_in((script.tag,))]
        return rng.choices([move for _, move in moves], [weight for weight, _ in moves])[0]

    def probes(self):
        return [{"op": "look"}, *({"op": "get", "name": self.game.name(each)} for each in ("gold", "fame"))]

    # Saves.

    def clone(self):
        twin = copy.copy(self)
        for member in ("variables", "positions", "waiting", "used", "won", "turns", "laps", "holders", "events"):
            setattr(twin, member, copy.copy(getattr(self, member)))
        return twin

    def enters_a_for(self, key, old_path):
        """Then nothing says which lap it is."""
        return any(isinstance(self.nodes[tag], For) and tag not in old_path for tag in self.paths[key])

    def readings(self, edited):
        """Each way in which the unstarted machine `edited` may rightly go on from this one's state."""
        places = []
        for waiting in self.waiting:
            if waiting.offered and edited.nodes.keys().isdisjoint(waiting.offered):
                return
            calls = (waiting.path[0], *(tag for tag in waiting.path if isinstance(self.nodes[tag], Run)))
            keys = [calls + (tag,) for tag in edited.game.places_for(waiting.path[-1])]
            places.append([Waiting(edited.paths[key], waiting.due, waiting.event, waiting.offered)
                           for key in keys if key in edited.paths and not edited.enters_a_for(key, waiting.path)])
        cycles = [node for tag, node in edited.nodes.items() if isinstance(node, Cycle) and tag in self.nodes]
        turns = [cycle.turns_after(self.nodes[cycle.tag], self.turns.get(cycle.tag, 0)) for cycle in cycles]
        for waiting, turn in itertools.product(itertools.product(*places), itertools.product(*turns)):
            entered = {tag for each in waiting for tag in each.path
                       if isinstance(edited.nodes[tag], Once) and tag not in self.nodes}
            for used in [set(), entered][:1 + bool(entered)]:
                twin = self.clone()
                twin.game, twin.nodes, twin.paths = edited.game, edited.nodes, edited.paths
                twin.waiting = list(waiting)
                twin.turns = dict(zip((cycle.tag for cycle in cycles), turn))
                twin.used |= used
                yield twin
