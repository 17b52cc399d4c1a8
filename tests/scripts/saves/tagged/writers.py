"""Writes games at random. They are full of look-alikes: one line or pause in many arms, each with its own sequel."""
import itertools

import adventure as adv
import scriptarin as scr
from tree import Condition

OPENINGS = ("I hear", "They say", "Nobody knows why", "Mind you,", "It seems", "Last winter", "Some nights", "Luckily")
SUBJECTS = ("the miller", "my sister", "that pedlar", "our vicar", "a stranger", "the ferryman", "old Marta",
            "your uncle", "some soldier", "every shepherd")
DEEDS = ("sold", "buried", "mended", "lost", "painted", "borrowed", "burned", "guards", "wants", "found", "hid")
TOPICS = ("mill", "well", "bridge", "lantern", "harvest", "chapel", "ledger", "orchard", "cellar", "tower", "saddle",
          "ferry", "anvil", "quarry", "letter", "kettle", "barrel", "market", "garden", "compass", "fiddle", "wagon",
          "mirror", "ladder", "beehive", "candle", "meadow", "stable", "shovel", "banner", "fountain", "basket")
STOCK_LINES = ("Here you are.", "Let me think.", "Very well, then.", "Not now, friend.", "Thank you kindly.")
QUESTIONS = ("Ask about the {}", "Ask about the {}", "Buy the {}.", "What of the {}?", "Tell me about the {}.")
OTHER_QUESTIONS = ("Any news from your {}?", "I need a {}!", "Praise his {}", "Who owns that {}?")
OTHER_LINES = ("Keep your hands off", "Never mind", "We should look at", "Rain will ruin", "Please fetch")
FILLERS = ("really", "just", "quite", "dear", "little", "still", "perhaps")


class Writer:
    """Besides `game`, a language's writer gives the edits the classes of its nodes, and new statements."""

    def __init__(self, rng):
        self.rng = rng
        self.given = set()
        self.serial = itertools.count(1)
        self.stock_lines = [(rng.choice(adv.SPEAKERS[1:]), text) for text in rng.sample(STOCK_LINES, 2)]

    def fresh(self, make):
        """A result of `make` that this game hasn't had."""
        while (made := make()) in self.given:
            pass
        self.given.add(made)
        return made

    def pick(self, weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def name(self, stem):
        return f"{stem}{next(self.serial)}"

    def sentence(self):
        choice = self.rng.choice
        return self.fresh(lambda: f"{choice(OPENINGS)} {choice(SUBJECTS)} {choice(DEEDS)} the {choice(TOPICS)}.")

    def other_sentence(self):
        """One with next to no words in common with any `sentence`."""
        return self.fresh(lambda: f"{self.rng.choice(OTHER_LINES)} this {self.rng.choice(TOPICS)}!")

    def amount(self):
        return self.fresh(lambda: self.rng.randrange(2, 250))

    def duration(self):
        return self.fresh(lambda: self.rng.choice([ms for ms in range(250, 9000, 50) if ms not in (500, 1000)]))

    def condition(self):
        operator = self.rng.choice(("=", "=", "<>", "<", ">="))
        return Condition(self.rng.choice(("mood", "trust")), operator, self.rng.randrange(operator[0] != "=", 3))

    def line(self):
        return self.Line(self.rng.choice(adv.SPEAKERS), self.sentence())

    def pause(self):
        return self.Pause(self.duration())

    def effect(self):
        if self.rng.random() < 0.3:
            return self.Note(self.sentence())
        return self.Add(self.rng.choice(self.TALLIES), self.amount())

    def look_alike(self):
        if self.rng.random() < 0.6:
            return self.Line(*self.rng.choice(self.stock_lines))
        return self.Pause(self.rng.choice((500, 500, 1000)))

    def block(self, statements):
        """No statement stands right after its twin: no text could tell which of the two an edit had touched."""
        kept = [next(twins) for _, twins in itertools.groupby(statements, lambda each: each.source())]
        return self.Block(kept, bare=self.rng.random() < 0.7)

    def arms(self, count, rest):
        """Blocks that often start alike, and always go on differently."""
        opening = self.look_alike() if self.rng.random() < 0.6 else None
        return [self.block([self.twin(opening)] * bool(opening) + rest() + [self.effect()]) for _ in range(count)]

    def twin(self, place):
        if isinstance(place, self.Line):
            return self.Line(place.speaker, place.text)
        return self.Pause(place.number) if isinstance(place, self.Pause) else None

    def conditional(self, rest):
        arms = self.arms(self.rng.choice((1, 2, 2, 3)), rest)
        if len(arms) < 3:
            return self.If(self.condition(), *arms)
        variable = self.rng.choice(("mood", "trust"))
        first, second = (Condition(variable, "=", value) for value in self.rng.sample(range(3), 2))
        return self.If(first, arms[0], self.Block([self.If(second, *arms[1:])]))


class AdventureWriter(Writer):
    Machine, Block, If, Extracted = adv.Machine, adv.Sequence, adv.If, adv.RunExtracted
    Line, Pause, Note, Add = adv.Say, adv.Delay, adv.Log, adv.Increase
    TALLIES = ("gold", "fame")
    ITEMS = ("sword", "potion", "rope")

    def game(self):
        self.topics = self.rng.sample(TOPICS, len(TOPICS))
        self.helpers = []
        scripts = []
        if self.rng.random() < 0.5:
            greeting = [adv.Once(self.block([self.line(), adv.Return()]))] * self.rng.randrange(2)
            body = greeting + self.statements(1, {"choices"}, 1, 2) + [self.effect()]
            self.parameter = self.rng.choice((None, "manner"))
            scripts.append(adv.Script("greet", None, self.block(body), self.parameter))
            self.helpers.append("greet")
        cast = list(zip(("talk", "visit"), adv.WALKERS, (("Knock", "Ring"), ("Wave", "Shout"))))
        for depth, (name, self.walker, self.events) in zip((2, 1), cast[:self.rng.choice((1, 1, 2))]):
            body = self.statements(depth, {"choices", "events", "walks", "any"}, 2, 3)
            if name == "talk" and self.rng.random() < 0.3:
                body.append(adv.Goto("leave", pinned=True))
                farewell = self.statements(1, {"choices"}, 1, 2) + [self.effect()]
                scripts.append(adv.Script("leave", None, self.block(farewell)))
            scripts.append(adv.Script(name, name.title(), self.block(body)))
        variables = {"mood": self.rng.randrange(3), "trust": 1, "gold": 0, "fame": 0}
        return adv.Game(self.ITEMS, scripts, variables=variables)

    def statements(self, depth, allowed, least, most):
        return [self.statement(depth, allowed) for _ in range(self.rng.randint(least, most))]

    def statement(self, depth, allowed):
        """`allowed` keeps out what `Machine` doesn't model: a walk cut short, or two branches that want one input."""
        def rest(allowed=allowed):
            return self.statements(depth - 1, allowed, 0, 2 if depth == 1 else 1)

        def body(allowed=allowed):
            return self.arms(1, lambda: [self.line()] + rest(allowed))[0]

        rng = self.rng
        nests = max(depth, 0) ** 2
        return self.pick({
            self.line: 5, self.look_alike: 3, self.pause: 1, self.effect: 1,
            lambda: adv.Gain(rng.choice(self.ITEMS)): 0.5,
            lambda: adv.HandOver(rng.choice(adv.SPEAKERS)): 0.4,
            lambda: adv.Describe(self.sentence()): 0.3,
            lambda: adv.Report(rng.choice(self.ITEMS)): 0.8,
            lambda: self.pick_a_word(body(allowed - {"any"})): 0.5 * nests * ("choices" in allowed),
            lambda: adv.WaitEvent(rng.choice(self.events)): "events" in allowed,
            lambda: adv.Walk(self.walker, rng.choice(list(adv.SPOTS))): 1.5 * ("walks" in allowed),
            self.greet: 2 * ("events" in allowed and bool(self.helpers)),
            lambda: self.conditional(rest): 2 * nests,
            lambda: self.choose(rest): 1.5 * nests * ("choices" in allowed),
            lambda: self.dialogue(lambda: rest(allowed - {"any"})): 1.5 * nests * ("choices" in allowed),
            lambda: adv.Once(body()): nests,
            lambda: adv.Cutscene(body()): 0.5 * nests,
            lambda: adv.For(self.name("word"), rng.sample(FILLERS, 2), body(allowed - {"any"})): 0.7 * nests,
            lambda: rng.choice((adv.Cycle, adv.Stopping))([self.cycle_item() for _ in range(rng.randint(2, 4))]): nests,
            lambda: self.fork(rest, allowed): 1.5 * nests,
        })()

    def greet(self):
        return adv.Run("greet", self.parameter and self.rng.choice(FILLERS))

    def pick_a_word(self, body):
        words = self.rng.sample(FILLERS, 3)
        return adv.Pick(self.name("word"), words, body, [adv.Word(word) for word in words])

    def cycle_item(self):
        return self.block([self.line()] if self.rng.random() < 0.6 else [self.look_alike(), self.effect()])

    def question(self, forms=QUESTIONS):
        if not self.topics:
            self.topics = [self.name("room ") + "b"]
        return self.rng.choice(forms).format(self.topics.pop())

    def option(self, body, forms=QUESTIONS):
        guard = self.condition() if self.rng.random() < 0.2 else None
        return adv.Option(self.question(forms), self.rng.random() < 0.5, guard, body)

    def choose(self, rest):
        bodies = self.arms(self.rng.randint(2, 3), rest)
        if self.rng.random() < 0.3:
            bodies = [self.block([self.line()]) for _ in bodies]
        otherwise = self.block([self.line()]) if self.rng.random() < 0.3 else None
        return adv.Choose([self.option(body) for body in bodies], otherwise)

    def dialogue(self, rest):
        choose = self.choose(rest)
        choose.options.append(adv.Option("Good night.", False, None, self.block([adv.Break()])))
        return adv.Loop(self.block([choose]))

    def fork(self, rest, allowed):
        kind = self.rng.choice(("All", "Race", "Any")[:2 + ("any" in allowed)])
        branches = self.arms(self.rng.randint(1, 2), lambda: [self.pause()] + rest(set()))
        if kind == "Race" and "events" in allowed and self.rng.random() < 0.4:
            tick = self.pause()
            tick.pinned = True
            branches[0] = self.block([adv.Loop(self.block([tick, self.effect()]))])
            first = adv.WaitEvent(self.rng.choice(self.events))
        else:
            first = self.look_alike()
        own = {"All": allowed - {"any"}, "Race": allowed - {"any", "walks"}, "Any": set()}[kind]
        branches.append(self.block([first] + rest(own) + [self.effect()]))
        return adv.Fork(kind, self.rng.sample(branches, len(branches)))


class ScriptarinWriter(Writer):
    Machine, Block, If, Extracted = scr.Machine, scr.Statements, scr.If, scr.CallExtracted
    Line, Pause, Note, Add = scr.SayLine, scr.Wait, scr.Log, scr.Increase
    TALLIES = ("Stock", "Takings")

    def game(self):
        self.routines = []
        for name in ("Knead", "Weigh", "Serve")[:self.rng.randint(1, 3)]:
            parameters = tuple(self.name("Count") for _ in range(self.rng.randint(1, 2)))
            scope = dict.fromkeys(parameters, False)
            body = self.statements(self.rng.randrange(2), scope, 0, 2) + [self.look_alike(), self.effect()]
            last = self.report(scope) if name == "Serve" else scr.Return(self.plain(scope))
            self.routines.append(scr.Routine(name, parameters, self.block(body + [last])))
        scope = {}
        init = self.statements(1, scope, 1, 3)
        loop = self.statements(2, scope, 2, 3)
        loop.insert(self.rng.randint(0, len(loop)), self.Pause(self.duration(), pinned=True))
        variables = {"mood": self.rng.randrange(3), "trust": 1, "Price": self.rng.randrange(5, 20), "Batch": 2,
                     "Stock": 40, "Takings": 0, "Total": 0}
        return scr.Game(self.routines, self.block(init), self.block(loop), variables=variables)

    def statements(self, depth, scope, least, most):
        """`scope` gains the locals that they declare, with whether each is ever assigned. Each is read in the end."""
        before = set(scope)
        made = [self.statement(depth, scope) for _ in range(self.rng.randint(least, most))]
        for name in [name for name in scope if name not in before]:
            made += [self.look_alike()] + [self.Add(name, self.amount())] * scope[name]
            made.append(scr.Report(self.label(), scr.Name(name, scope[name])))
        return made

    def statement(self, depth, scope):
        def rest(**counter):
            return self.statements(depth - 1, scope | counter, 0, 2 if depth == 1 else 1)

        def loop(kind):
            counter = self.name("Round")
            body = rest(**{counter: False}) + [self.look_alike(), self.report(scope | {counter: False}, counter)]
            return kind(counter, rng.choice((2, 3, "Batch")), self.block(body))

        def case():
            return scr.Case(rng.choice(("mood", "trust")), list(map(scr.Arm, range(3), self.arms(3, rest))))

        rng = self.rng
        nests = max(depth, 0) ** 2
        names = [routine.name for routine in self.routines]
        return self.pick({
            self.line: 2, self.look_alike: 2, self.pause: 1, self.effect: 1,
            lambda: self.declare(scope): 2.5,
            lambda: self.report(scope): 1,
            lambda: scr.Report(self.label(), self.latent(scope)): 2.5 * bool(names),
            lambda: scr.Store(self.latent(scope)): 1.5 * bool(names),
            lambda: scr.Perform(self.call(self.routines[-1], scope)): 2 * ("Serve" in names),
            lambda: self.conditional(rest): 1.5 * nests,
            case: nests,
            lambda: loop(scr.For): 0.7 * nests,
            lambda: loop(scr.While): 0.5 * nests,
        })()

    def label(self):
        return self.fresh(lambda: f"{self.rng.choice(DEEDS).title()} the {self.rng.choice(TOPICS)}:")

    def report(self, scope, name=None):
        value = self.plain(scope)
        return scr.Report(self.label(), scr.Operation("+", [scr.Name(name), value]) if name else value)

    def declare(self, scope):
        value = self.pick({self.number: 2, self.plain: 2, self.latent: bool(self.routines)})(scope)
        name = self.name("Share")
        scope[name] = self.rng.random() < 0.3
        return scr.Declare(name, value)

    def number(self, scope):
        return scr.Number(self.rng.randrange(2, 10))

    def read(self, scope):
        names = scope | dict.fromkeys(scr.FIXED, False) | {"Stock": True}
        name = self.rng.choice([*names, *scope])
        return scr.Name(name, names[name])

    def plain(self, scope):
        operator = self.rng.choice(("", "", "+", "-", "*"))
        if not operator:
            return self.read(scope)
        return scr.Operation(operator, [self.read(scope), (self.number if operator == "*" else self.read)(scope)])

    def call(self, routine, scope):
        return scr.Call(routine.name, [self.rng.choice((self.number, self.plain))(scope) for _ in routine.parameters])

    def latent(self, scope):
        """An expression with a latent call, and mostly with values to hold during it."""
        def call():
            return self.call(self.rng.choice(self.routines[:2]), scope)

        def among(operator, *operands):
            return scr.Operation(operator, self.rng.sample(operands, len(operands)))

        def as_argument():
            outer = call()
            outer.operands[-1] = call()
            return outer

        return self.pick({
            call: 1, as_argument: 1,
            lambda: among(self.rng.choice("++-"), self.plain(scope), call()): 4,
            lambda: among("+", self.plain(scope), among("-", self.plain(scope), call())): 2,
            lambda: among("Mix", self.plain(scope), self.plain(scope), call()): 2,
            lambda: among("+", call(), call()): 1,
        })()


WRITERS = {"adventure": AdventureWriter, "scriptarin": ScriptarinWriter}
