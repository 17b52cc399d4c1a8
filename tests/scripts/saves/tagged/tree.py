"""What the games of both languages have in common: trees whose nodes carry tags that their source text never shows."""
import functools
import itertools
import json
import re
from dataclasses import dataclass, field

TAGS = itertools.count()


class NoRightAnswer(Exception):
    """The save lacks something that the edited game needs in order to go on."""


@dataclass(eq=False, kw_only=True)
class Node:
    """A statement or a part of one. Its children are the fields that hold nodes; all else it refers to by name."""
    tag: int = field(default_factory=TAGS.__next__)
    pinned: bool = False  # The game would not compile, or not end, if an edit took this out of its block.

    def children(self):
        for value in vars(self).values():
            if isinstance(value, Node):
                yield value
            elif isinstance(value, list):
                yield from (each for each in value if isinstance(each, Node))

    def walk(self):
        yield self
        for child in self.children():
            yield from child.walk()

    @functools.cached_property
    def tags_within(self):
        """Only for trees that are edited no more."""
        return {self.tag}.union(*(child.tags_within for child in self.children()))

    def every(self, kind):
        return [node for node in self.walk() if isinstance(node, kind)]

    def jumps_out(self):
        return any(child.jumps_out() for child in self.children())

    def movable(self):
        return not self.pinned and not self.jumps_out()

    def names_used(self):
        return set().union(*(child.names_used() for child in self.children()))

    def names_declared(self):
        return set().union(*(child.names_declared() for child in self.children()))

    def arms(self):
        """The blocks of which this statement runs one."""
        return []

    def source(self):
        raise NotImplementedError


class Simple(Node):
    """A statement that holds no other."""


class Effect(Simple):
    """A statement that ends at once, and on which no other depends."""


class Place(Simple):
    """A statement in which a save can wait."""


class Gap(Node):
    """Where a place was taken out. It has no text and does nothing, but a run can go on from it."""

    def source(self):
        return ""


@dataclass(eq=False)
class Line(Place):
    speaker: str
    text: str


@dataclass(eq=False)
class Pause(Place):
    number: int  # In milliseconds.


@dataclass(eq=False)
class Note(Effect):
    text: str


@dataclass(eq=False)
class Add(Effect):
    variable: str
    number: int

    def names_used(self):
        return {self.variable}


@dataclass(eq=False)
class Block(Node):
    statements: list
    bare: bool = False  # Whether a lone simple statement is written without brackets.

    def shown(self):
        return [each for each in self.statements if not isinstance(each, Gap)]

    def lone(self, kind):
        shown = self.shown()
        return shown[0] if len(shown) == 1 and isinstance(shown[0], kind) else None

    def source(self):
        return "\n".join(each.source() for each in self.shown())


@dataclass(eq=False)
class Condition(Node):
    variable: str
    operator: str
    value: int
    negated: bool = False

    OPPOSITE = {"=": "<>", "<>": "=", "<": ">=", ">=": "<"}

    def holds(self, variables):
        left = variables[self.variable]
        truth = {"=": left == self.value, "<>": left != self.value, "<": left < self.value, ">=": left >= self.value}
        return truth[self.operator] != self.negated

    def source(self):
        text = f"{self.variable} {self.operator} {self.value}"
        return f"not ({text})" if self.negated else text


@dataclass(eq=False)
class Conditional(Node):
    condition: Condition
    then: Block
    otherwise: Block | None = None

    def arms(self):
        return [self.then, self.otherwise] if self.otherwise else [self.then]

    def chained(self):
        return self.otherwise and self.otherwise.lone(Conditional)


@dataclass(eq=False)
class Extracted(Node):
    """A call of a script or routine that an edit made of the body. It has no other caller, so the body stays here."""
    name: str
    body: Block


@dataclass(eq=False, kw_only=True)
class Game(Node):
    """Nodes know all things by their first names. `new_names` is applied to the finished text and to commands."""
    variables: dict
    new_names: dict = field(default_factory=dict)
    renames: dict = field(default_factory=dict)
    heirs: dict = field(default_factory=dict)  # For the tag of a place, the other tags from which it may go on.

    def sources(self):
        raise NotImplementedError

    def renamable(self):
        """Each name that can change, with what stands before it in `renames`."""
        raise NotImplementedError

    def name(self, first_name):
        return self.new_names.get(first_name, first_name)

    def places_for(self, tag):
        return [tag, *self.heirs.get(tag, ())]

    def files(self):
        def renamed(word):
            return f'"{self.name(word[1])}"' if word[1] else self.name(word[0])

        files = {path: re.sub(r'"([^"]*)"|\w+', renamed, text) + "\n" for path, text in self.sources().items()}
        if self.renames:
            files["fabula.json"] = json.dumps({"renames": self.renames}) + "\n"
        return files


def indent(text):
    return "\n".join("  " + line for line in text.splitlines())
