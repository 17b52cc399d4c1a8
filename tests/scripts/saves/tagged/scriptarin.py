"""Scriptarin statements and expressions, each with its text and its meaning, and a machine that plays one entity.

A wait raises `Suspend`, and leaves its tag in the frame's `at`. To go on, the code is run again from the top: while
`at` is set, each node goes straight to the child that holds that tag. So the same code resumes in an edited tree.
"""
import copy
from dataclasses import dataclass, field

import tree
from tree import Node, NoRightAnswer, indent

FRAME_MS = 20
LINE_MS = 2500
CLASS = "Baker"
FIXED = ("Price", "Batch")  # Fields that nothing assigns.
PROBED = ("Stock", "Takings", "Total")


class Suspend(Exception):
    pass


@dataclass
class Frame:
    locals: dict = field(default_factory=dict)  # None stands for a value that the save can't give.
    held: dict = field(default_factory=dict)  # The values computed so far in the current statement, by tag.
    at: int | None = None
    callee: "Frame | None" = None

    def is_in(self, node):
        return self.at in node.tags_within

    def arrive(self, node):
        arrived = self.at == node.tag
        if arrived:
            self.at = None
        return arrived


class Expression(Node):
    def steady(self):
        """Whether it has no effect, and the same value wherever its names are in scope."""
        return all(child.steady() for child in self.children())

    def evaluate(self, machine, frame):
        if frame.at is not None and not frame.is_in(self):
            value = self.recall(machine, frame)
        else:
            value = self.compute(machine, frame)
        if value is None:
            raise NoRightAnswer
        frame.held[self.tag] = value
        return value

    def recall(self, machine, frame):
        """The value that this had, in the edited code, before the wait."""
        if self.tag in frame.held:
            return frame.held[self.tag]
        try:
            return self.compute(machine, Frame(frame.locals)) if self.steady() else None
        except NoRightAnswer:
            return None


@dataclass(eq=False)
class Number(Expression):
    value: int

    def source(self):
        return str(self.value)

    def compute(self, machine, frame):
        return self.value


@dataclass(eq=False)
class Name(Expression):
    name: str
    assigned: bool = False

    def source(self):
        return self.name

    def steady(self):
        return not self.assigned

    def names_used(self):
        return {self.name}

    def compute(self, machine, frame):
        return machine.home(self.name, frame)[self.name]


@dataclass(eq=False)
class Operation(Expression):
    operator: str
    operands: list

    MEANINGS = {"+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b,
                "Mix": lambda a, b, c: a * 7 + b * 3 + c}

    def source(self):
        if self.operator == "Mix":
            return "Mix(" + ", ".join(each.source() for each in self.operands) + ")"
        return f" {self.operator} ".join(map(operand, self.operands))

    def compute(self, machine, frame):
        return self.MEANINGS[self.operator](*[each.evaluate(machine, frame) for each in self.operands])


def operand(expression):
    infix = isinstance(expression, Operation) and expression.operator != "Mix"
    return f"({expression.source()})" if infix else expression.source()


@dataclass(eq=False)
class Call(Expression):
    routine: str
    operands: list

    def source(self):
        return f"{self.routine}(" + ", ".join(each.source() for each in self.operands) + ")"

    def steady(self):
        return False

    def compute(self, machine, frame):
        routine = machine.game.routine(self.routine)
        if not frame.arrive(self):
            values = [each.evaluate(machine, frame) for each in self.operands]
            frame.callee = Frame(dict(zip(routine.parameters, values)))
        try:
            return routine.run(machine, frame.callee)
        except Suspend:
            frame.at = self.tag
            raise


class Statements(tree.Block):
    def run(self, machine, frame):
        self.run_open(machine, frame)
        self.close(frame)

    def run_open(self, machine, frame):
        for each in self.statements:
            if frame.at is None:
                frame.held.clear()
            elif not frame.is_in(each):
                if isinstance(each, Declare):
                    each.make_up(machine, frame)
                continue
            if isinstance(each, tree.Gap):
                frame.arrive(each)
            else:
                each.run(machine, frame)

    def close(self, frame):
        for each in self.statements:
            if isinstance(each, Declare):
                del frame.locals[each.name]


def compound(text):
    return "begin\n" + indent(text) + "\nend;"


def statement(block):
    bare = block.bare and block.lone(tree.Simple) and not block.lone(Declare)
    return block.source() if bare else compound(block.source())


class SayLine(tree.Line):
    def source(self):
        return f'SayLine({self.speaker}, "{self.text}");'

    def run(self, machine, frame):
        if not frame.arrive(self):
            machine.trace("sayLine", self.speaker, self.text)
            machine.wait(frame, self, LINE_MS)


class Wait(tree.Pause):
    def source(self):
        return f"wait({self.number / 1000:g});"

    def run(self, machine, frame):
        if not frame.arrive(self):
            machine.wait(frame, self, self.number)


class Log(tree.Note):
    def source(self):
        return f'Log("{self.text}");'

    def run(self, machine, frame):
        machine.trace("log", self.text)


class Increase(tree.Add):
    def source(self):
        return f"{self.variable} += {self.number};"

    def run(self, machine, frame):
        home = machine.home(self.variable, frame)
        if home[self.variable] is None:
            raise NoRightAnswer
        home[self.variable] += self.number


class Computation(tree.Simple):
    """A statement that evaluates `value`, and then does something with it."""


@dataclass(eq=False)
class Declare(Computation):
    name: str
    value: Expression

    def __post_init__(self):
        self.pinned = True

    def source(self):
        return f"var {self.name} := {self.value.source()};"

    def names_declared(self):
        return {self.name}

    def run(self, machine, frame):
        frame.locals[self.name] = self.value.evaluate(machine, frame)

    def make_up(self, machine, frame):
        if self.name not in frame.locals:
            frame.locals[self.name] = self.value.recall(machine, frame)


@dataclass(eq=False)
class Report(Computation):
    text: str
    value: Expression

    def source(self):
        return f'Log("{self.text} " + {operand(self.value)});'

    def run(self, machine, frame):
        machine.trace("log", f"{self.text} {self.value.evaluate(machine, frame)}")


@dataclass(eq=False)
class Store(Computation):
    value: Expression

    def source(self):
        return f"Total := {self.value.source()};"

    def run(self, machine, frame):
        machine.variables["Total"] = self.value.evaluate(machine, frame)


@dataclass(eq=False)
class Perform(Computation):
    """The call of a procedure."""
    value: Call

    def source(self):
        return self.value.source() + ";"

    def run(self, machine, frame):
        self.value.evaluate(machine, frame)


class CallExtracted(tree.Extracted):
    def source(self):
        return f"{self.name}();"

    def run(self, machine, frame):
        self.body.run(machine, frame)


class Branching(Node):
    def run(self, machine, frame):
        arm = self.taken(machine) if frame.at is None else next(each for each in self.arms() if frame.is_in(each))
        if arm:
            arm.run(machine, frame)


class If(tree.Conditional, Branching):
    def source(self):
        head = f"if {self.condition.source()} then {statement(self.then)}"
        if not self.otherwise:
            return head
        return head[:-1] + " else " + (self.otherwise.source() if self.chained() else statement(self.otherwise))

    def taken(self, machine):
        return self.then if self.condition.holds(machine.variables) else self.otherwise


@dataclass(eq=False)
class Arm(Node):
    label: int
    body: Statements


@dataclass(eq=False)
class Case(Branching):
    variable: str
    cases: list

    def source(self):
        arms = "\n".join(f"{arm.label}: {statement(arm.body)}" for arm in self.cases)
        return f"case {self.variable} of\n{indent(arms)}\nend;"

    def arms(self):
        return [arm.body for arm in self.cases]

    def taken(self, machine):
        return next((arm.body for arm in self.cases if arm.label == machine.variables[self.variable]), None)


@dataclass(eq=False)
class For(Node):
    """Counts from 1 to `last`, which is a number or a fixed field."""
    counter: str
    last: int | str
    body: Statements

    def source(self):
        return f"for {self.counter} := 1 to {self.last} do {statement(self.body)}"

    def names_declared(self):
        return {self.counter} | super().names_declared()

    def run(self, machine, frame):
        first = 1 if frame.at is None else frame.locals[self.counter]
        for count in range(first, machine.variables.get(self.last, self.last) + 1):
            frame.locals[self.counter] = count
            self.body.run(machine, frame)


class While(For):
    """The same, written out with a variable of its own."""

    def source(self):
        body = compound(f"{self.counter} += 1;\n{self.body.source()}")
        return f"var {self.counter} := 0;\nwhile {self.counter} < {self.last} do {body}"


@dataclass(eq=False)
class Return(Computation):
    value: Expression

    def source(self):
        return f"return {self.value.source()};"

    def jumps_out(self):
        return True

    def run(self, machine, frame):
        frame.locals["result"] = self.value.evaluate(machine, frame)


@dataclass(eq=False)
class Routine(Node):
    """A function if its body ends with a `return`, which stands nowhere else."""
    name: str
    parameters: tuple
    body: Statements

    def source(self):
        head = f"{self.name}(" + "; ".join(f"{name}: integer" for name in self.parameters) + ")"
        head = f"function {head}: integer" if self.body.jumps_out() else f"procedure {head}"
        return f"latent {head};\n{compound(self.body.source())}"

    def run(self, machine, frame):
        self.body.run(machine, frame)
        return frame.locals.get("result", 0)


@dataclass(eq=False)
class Game(tree.Game):
    routines: list
    init: Statements
    loop: Statements

    def routine(self, name):
        return next(routine for routine in self.routines if routine.name == name)

    def renamable(self):
        def locals_of(block):
            return [each.name for each in block.statements if isinstance(each, Declare)]

        members = (*self.variables, "Working", *(routine.name for routine in self.routines))
        return ([(f"{CLASS}.", name) for name in members]
                + [(f"{CLASS}.Working.", name) for name in locals_of(self.init) + locals_of(self.loop)]
                + [(f"{CLASS}.{routine.name}.", name) for routine in self.routines
                   for name in (*routine.parameters, *locals_of(routine.body))])

    def sources(self):
        routines = self.routines + [Routine(each.name, (), each.body) for each in self.every(CallExtracted)]
        sections = f"init:\n{indent(self.init.source())}\nloop:\n{indent(self.loop.source())}"
        return {"cast.adv": "room inn { player guy character host character cook }", "game.scriptarin": "\n\n".join([
            "function Mix(A, B, C: integer): integer; begin return A * 7 + B * 3 + C; end;",
            f"class {CLASS};\n" + " ".join(f"var {name} := {value};" for name, value in self.variables.items()),
            *(routine.source() for routine in routines),
            f"state Working;\n{compound(sections)}"])}


class Machine:
    PLAY_LENGTH = 20

    def __init__(self, game):
        self.game = game
        self.time = 0
        self.due = 0
        self.variables = dict(game.variables)
        self.frame = Frame()
        self.looping = False
        self.events = []

    def trace(self, effect, *arguments):
        self.events.append([self.time, effect, *arguments])

    def home(self, name, frame):
        return self.variables if name in self.variables else frame.locals

    def wait(self, frame, place, ms):
        frame.at = place.tag
        frame.callee = None
        self.due = self.time - ms // -FRAME_MS * FRAME_MS
        raise Suspend

    def turn(self):
        try:
            if self.looping:
                for each in self.game.init.statements:
                    if isinstance(each, Declare):
                        each.make_up(self, self.frame)
                self.game.loop.run(self, self.frame)
            else:
                self.game.init.run_open(self, self.frame)
            self.looping = True
            self.due = self.time + FRAME_MS
        except Suspend:
            pass

    # The requests of `fabula serve`.

    def start(self):
        self.turn()

    def advance(self, ms):
        end = self.time + ms
        while self.due <= end:
            self.time = self.due
            self.turn()
        self.time = end

    def set(self, entity, name, value):
        self.variables[self.first_name(name)] = value

    def get(self, entity, name):
        self.trace("value", name, self.variables[self.first_name(name)])

    def first_name(self, name):
        return next(each for each in self.variables if self.game.name(each) == name)

    def next_request(self, rng):
        """Something that a host might do now."""
        if rng.random() < 0.25:
            name = self.game.name(rng.choice(("mood", "trust")))
            return {"op": "set", "entity": CLASS, "name": name, "value": rng.randrange(3)}
        return {"op": "advance", "ms": self.due - self.time + rng.choice((0, 30, 100, 100))}

    def probes(self):
        return [{"op": "get", "entity": CLASS, "name": self.game.name(each)} for each in PROBED]

    # Saves.

    def clone(self):
        twin = copy.copy(self)
        twin.variables, twin.frame, twin.events = dict(self.variables), copy.deepcopy(self.frame), list(self.events)
        return twin

    def readings(self, edited):
        """Each way in which the unstarted machine `edited` may rightly go on from this one's state."""
        def frames(machine):
            chain = [machine.frame]
            while chain[-1].at is not None and chain[-1].callee:
                chain.append(chain[-1].callee)
            return chain

        tags = {None} | edited.game.tags_within
        for tag in edited.game.places_for(frames(self)[-1].at):
            twin = self.clone()
            twin.game = edited.game
            frames(twin)[-1].at = tag
            if all(frame.at in tags for frame in frames(twin)):
                yield twin
