"""Edits that keep the tags. To add one, write a function under `@edit`.

An edit chooses its target with `Editor.choose`, and says there which nodes it claims. No node is claimed twice, so that
two edits never add up to a text that a third would explain as well, as a deletion beside an addition would.
"""
import re

import adventure as adv
import scriptarin as scr
import writers
from tree import Add, Block, Condition, Conditional, Gap, Line, Pause, Place, Simple

CLASSES = DAILY, MEANING, OTHER = "daily", "meaning-keeping", "other"
EDITS = {}


class Unfit(Exception):
    """The game has nothing to which the edit applies."""


def edit(kind):
    def register(function):
        EDITS[function.__name__.replace("_", " ")] = kind, function
        return function
    return register


class Editor:
    def __init__(self, game, writer):
        self.game, self.writer, self.rng = game, writer, writer.rng
        self.old = {node.tag for node in game.walk()}
        self.claimed = set()

    def apply(self, name):
        self.parents = {child: node for node in self.game.walk() for child in node.children()}
        EDITS[name][1](self)

    def every(self, kind):
        return [node for node in self.game.every(kind) if node.tag in self.old]

    def statements(self):
        return [each for block in self.every(Block) for each in block.statements if each.tag in self.old]

    def choose(self, candidates, claims=lambda node: [node]):
        free = [each for each in candidates if self.claimed.isdisjoint(claims(each))]
        if not free:
            raise Unfit
        chosen = self.rng.choice(free)
        self.claimed.update(claims(chosen))
        return chosen

    def around(self, node):
        """The node, and what it can be known by once its own text says nothing: its block and that block's owner."""
        block = self.parents[node]
        return [node, block, self.parents[block]]

    def whole(self, node):
        return self.around(node) + list(node.walk())

    def insert(self, block, statement):
        last = block.statements[-1]
        ends = isinstance(last, Simple) and last.jumps_out()
        block.statements.insert(self.rng.randint(0, len(block.statements) - ends), statement)

    def replace(self, node, *statements):
        siblings = self.parents[node].statements
        index = siblings.index(node)
        siblings[index:index + 1] = statements

    def gap(self, node):
        """What stays behind where `node` is taken out."""
        gap = Gap()
        if isinstance(node, Place):
            self.game.heirs.setdefault(node.tag, []).append(gap.tag)
        return gap

    def stretch(self, fits=lambda statements: True):
        """Up to three statements in a row that can go into a block of their own. Gives the block and a slice of it."""
        spans = [(block, slice(start, start + length)) for block in self.every(Block)
                 for length in (1, 2, 3) for start in range(len(block.statements) - length + 1)]
        return self.choose([(block, span) for block, span in spans if fits(block.statements[span])
                            and all(each.movable() and not isinstance(each, Gap) for each in block.statements[span])],
                           lambda chosen: [chosen[0], self.parents[chosen[0]]])

    def shuffle(self, items):
        before = list(items)
        while items == before:
            self.rng.shuffle(items)

    def touch_up(self, text):
        words = text.split()
        way = self.rng.choice(("punctuate", "add", "add two", "change")[:3 + (len(words) > 3)])
        if way == "punctuate":
            return text.rstrip(".?!") + self.rng.choice([mark for mark in (".", "!", "...") if mark[0] != text[-1]])
        index = self.rng.randrange(1, len(words))
        if way == "change":
            words[index - 1] = self.rng.choice(writers.FILLERS)
        else:
            words[index:index] = self.rng.sample(writers.FILLERS, len(way.split()))
        return " ".join(words)


def has_wait(statements):
    return any(each.every((Place, adv.Choose, adv.Run, scr.Call)) for each in statements)


# Daily edits, which must load.

@edit(DAILY)
def reword_a_line(editor):
    line = editor.choose(editor.every(Line))
    line.text = editor.touch_up(line.text)


@edit(DAILY)
def rewrite_a_line(editor):
    editor.choose(editor.every(Line), editor.around).text = editor.writer.other_sentence()


@edit(DAILY)
def reword_an_option(editor):
    option = editor.choose(editor.every(adv.Option))
    option.text = editor.touch_up(option.text)


@edit(DAILY)
def rewrite_an_option(editor):
    option = editor.choose(editor.every(adv.Option), lambda option: list(option.walk()))
    option.text = editor.writer.question(writers.OTHER_QUESTIONS)


@edit(DAILY)
def change_a_number(editor):
    constants = [each for each in editor.every(scr.Declare) if isinstance(each.value, scr.Number)]
    node = editor.choose(editor.every((Pause, Add)) + constants, editor.whole)
    if node in constants:
        node.value.value = editor.writer.amount() + 10
    else:
        node.number = editor.writer.duration() if isinstance(node, Pause) else editor.writer.amount()


@edit(DAILY)
def split_a_line(editor):
    line = editor.choose(editor.every(Line), editor.around)
    words = line.text.split()
    cut = editor.rng.randrange(1, len(words))
    halves = " ".join(words[:cut]).rstrip(",") + "...", " ".join(words[cut:])
    if editor.rng.random() < 0.25:
        halves = editor.writer.other_sentence(), editor.writer.other_sentence()
    line.text = halves[0]
    second = editor.writer.Line(line.speaker, halves[1])
    editor.replace(line, line, second)
    editor.game.heirs.setdefault(line.tag, []).append(second.tag)


@edit(DAILY)
def reorder_options(editor):
    choose = editor.choose([each for each in editor.every(adv.Choose) if len(each.options) > 1],
                           lambda choose: [("order", choose)])
    editor.shuffle(choose.options)


@edit(DAILY)
def reorder_branches(editor):
    editor.shuffle(editor.choose(editor.every(adv.Fork)).items)


def swap_neighbours(editor, kinds):
    """Not two that differ only in numbers, nor one that has a twin in its block."""
    def swappable(block, index):
        shapes = [re.sub(r"[\d.]+", "", each.source()) for each in block.statements]
        return all(isinstance(block.statements[each], kinds) and block.statements[each].movable()
                   and shapes[each] and shapes.count(shapes[each]) == 1 for each in (index, index + 1))

    block, index = editor.choose([(block, index) for block in editor.every(Block)
                                  for index in range(len(block.statements) - 1) if swappable(block, index)],
                                 lambda chosen: chosen[:1])
    block.statements.insert(index, block.statements.pop(index + 1))


@edit(DAILY)
def swap_lines_and_pauses(editor):
    swap_neighbours(editor, (Line, Pause))


@edit(DAILY)
def add_an_option(editor):
    options = editor.choose(editor.every(adv.Choose)).options
    writer = editor.writer
    opening = writer.twin(editor.rng.choice(options).body.statements[0]) if editor.rng.random() < 0.5 else None
    option = writer.option(writer.block([opening or writer.line(), writer.effect()]))
    options.insert(editor.rng.randint(0, len(options)), option)


@edit(DAILY)
def add_a_line(editor):
    editor.insert(editor.choose(editor.every(Block)), editor.rng.choice((editor.writer.line, editor.writer.pause))())


@edit(DAILY)
def add_an_effect(editor):
    editor.insert(editor.choose(editor.every(Block)), editor.writer.effect())


# Edits that keep the game's meaning.

@edit(MEANING)
def flip_an_if(editor):
    node = editor.choose([each for each in editor.every(Conditional) if each.otherwise],
                         lambda node: [node, node.condition])
    node.then, node.otherwise = node.otherwise, node.then
    if editor.rng.random() < 0.5:
        node.condition.negated = not node.condition.negated
    else:
        node.condition.operator = Condition.OPPOSITE[node.condition.operator]


@edit(MEANING)
def reorder_an_else_if_chain(editor):
    def exclusive(first, second):
        return (first.variable == second.variable and first.value != second.value
                and all(each.operator == "=" and not each.negated for each in (first, second)))

    first = editor.choose([each for each in editor.every(Conditional)
                           if each.chained() and exclusive(each.condition, each.chained().condition)],
                          lambda node: [node, node.condition, node.otherwise, node.chained(), node.chained().condition])
    second = first.chained()
    first.condition, second.condition = second.condition, first.condition
    first.then, second.then = second.then, first.then


@edit(MEANING)
def reorder_case_arms(editor):
    editor.shuffle(editor.choose(editor.every(scr.Case)).cases)


@edit(MEANING)
def rename(editor):
    prefix, name = editor.choose(editor.game.renamable(), lambda chosen: ["names"])
    editor.game.new_names[name] = editor.writer.name("Renamed")
    editor.game.renames[prefix + name] = prefix + editor.game.new_names[name]


@edit(DAILY)
def add_a_namesake(editor):
    walks = editor.every(adv.Walk)
    spot = editor.choose(walks, lambda chosen: ["names"]).spot
    editor.game.twin = spot
    editor.game.new_names[spot] = f"inn.{spot}"


def earliest(block, statement, value):
    """The first index of `block` at which `value`, which `statement` holds, has all its names."""
    before = block.statements[:block.statements.index(statement)]
    needed = value.names_used()
    return max((index + 1 for index, each in enumerate(before) if each.names_declared() & needed), default=0)


@edit(MEANING)
def hoist_an_expression(editor):
    def hoistable(statement):
        """What is steady, and what is evaluated before anything else that isn't."""
        def in_order(node):
            return [each for child in node.children() for each in in_order(child)] + [node]

        order = in_order(statement.value)
        return [each for index, each in enumerate(order)
                if not (each is statement.value and isinstance(statement, (scr.Perform, scr.Declare)))
                and (each.steady() or all(other.steady() or other in each.walk() for other in order[:index]))]

    game = editor.game
    statement, value = editor.choose([(each, value) for each in editor.every(scr.Computation)
                                      for value in hoistable(each)], lambda chosen: editor.whole(chosen[0]) + ["names"])
    block, holder = editor.parents[statement], editor.parents[value]
    declaration = scr.Declare(editor.writer.name("Kept"), value)
    if holder is statement:
        holder.value = scr.Name(declaration.name)
    else:
        holder.operands[holder.operands.index(value)] = scr.Name(declaration.name)
    index = block.statements.index(statement)
    if value.steady():
        index = editor.rng.randint(earliest(block, statement, value), index)
        if block is game.loop and value.names_used() <= set(scr.FIXED) and editor.rng.random() < 0.5:
            block, index = game.init, 0
    block.statements.insert(index, declaration)


@edit(MEANING)
def declare_a_local_earlier(editor):
    def room(declaration):
        block = editor.parents[declaration]
        return range(earliest(block, declaration, declaration.value), block.statements.index(declaration))

    declaration = editor.choose([each for each in editor.every(scr.Declare) if each.value.steady() and room(each)],
                                editor.whole)
    index = editor.rng.choice(room(declaration))
    editor.replace(declaration)
    editor.parents[declaration].statements.insert(index, declaration)


def swap_sum(editor, fits):
    def claims(node):
        while not isinstance(node, Simple):
            node = editor.parents[node]
        return list(node.walk())

    def shape(node):
        return re.sub(r"\(.*", "", node.source()) if isinstance(node, scr.Call) else node.source()

    editor.choose([each for each in editor.every(scr.Operation) if each.operator == "+" and each.every(scr.Call)
                   and fits(each.operands) and len(set(map(shape, each.operands))) == 2], claims).operands.reverse()


@edit(MEANING)
def swap_operands(editor):
    swap_sum(editor, lambda operands: any(each.steady() for each in operands))


@edit(MEANING)
def extract_a_block(editor):
    def closed(statements):
        whole = Block(statements)
        return has_wait(statements) and whole.names_used() <= whole.names_declared() | set(editor.game.variables)

    block, span = editor.stretch(closed)
    writer = editor.writer
    block.statements[span] = [writer.Extracted(writer.name("part"), writer.Block(block.statements[span]))]


# Other edits.

@edit(OTHER)
def swap_statements(editor):
    """An effect that passes a waiting place would be skipped or run twice, so this may be refused."""
    swap_neighbours(editor, object)


@edit(OTHER)
def delete_a_statement(editor):
    node = editor.choose([each for each in editor.statements()
                          if each.movable() and len(editor.parents[each].shown()) > 1], editor.whole)
    editor.replace(node, editor.gap(node))


@edit(OTHER)
def replace_a_statement(editor):
    """By one of another kind, since a line in the place of a line is that line rewritten."""
    node = editor.choose([each for each in editor.statements() if each.movable()], editor.whole)
    writer = editor.writer
    makers = [writer.effect] + [writer.line] * (not node.every(Line)) + [writer.pause] * (not node.every(Pause))
    editor.replace(node, editor.rng.choice(makers)(), editor.gap(node))


def spare_option(editor):
    option = editor.choose([each for each in editor.every(adv.Option)
                            if each.movable() and len(editor.parents[each].options) > 1],
                           lambda option: [editor.parents[option], *option.walk()])
    options = editor.parents[option].options
    return options, options.index(option)


@edit(OTHER)
def delete_an_option(editor):
    options, index = spare_option(editor)
    del options[index]


@edit(OTHER)
def replace_an_option(editor):
    options, index = spare_option(editor)
    writer = editor.writer
    body = [writer.Line(editor.rng.choice(adv.SPEAKERS), writer.other_sentence()), adv.Gain(writer.ITEMS[0])]
    options[index] = writer.option(writer.block(body), writers.OTHER_QUESTIONS)


@edit(OTHER)
def repeat_a_statement(editor):
    """Anywhere in its block. If the twins are neighbours, only a refusal is safe."""
    node = editor.choose(editor.every((Line, Pause)), editor.around)
    editor.insert(editor.parents[node], editor.writer.twin(node))


@edit(OTHER)
def move_to_another_arm(editor):
    moves = [(each, target) for node in editor.game.walk() for arm in node.arms() for target in node.arms()
             for each in arm.shown() if target is not arm and len(arm.shown()) > 1 and each.movable()
             and not each.names_used() & (arm.names_declared() - each.names_declared())]
    node, target = editor.choose(moves, lambda move: editor.whole(move[0]) + [move[1]])
    editor.replace(node, editor.gap(node))
    editor.insert(target, node)


@edit(OTHER)
def wrap_in_an_if(editor):
    block, span = editor.stretch()
    writer = editor.writer
    block.statements[span] = [writer.If(writer.condition(), writer.Block(block.statements[span]))]


@edit(OTHER)
def wrap_in_a_once(editor):
    block, span = editor.stretch(lambda statements: isinstance(editor.game, adv.Game))
    block.statements[span] = [adv.Once(adv.Sequence(block.statements[span]))]


@edit(OTHER)
def unwrap_an_if(editor):
    node = editor.choose([each for each in editor.every(Conditional) if not each.otherwise],
                         lambda node: editor.around(node) + [node.then])
    editor.replace(node, *node.then.statements)


@edit(OTHER)
def unwrap_a_once(editor):
    node = editor.choose([each for each in editor.every(adv.Once) if each.movable()],
                         lambda node: editor.around(node) + [node.body])
    editor.replace(node, *node.body.statements)


@edit(OTHER)
def reorder_a_cycle(editor):
    editor.shuffle(editor.choose(editor.every(adv.Cycle)).items)


@edit(OTHER)
def extend_a_cycle(editor):
    items = editor.choose(editor.every(adv.Cycle)).items
    items.insert(editor.rng.randint(0, len(items)), editor.writer.cycle_item())


@edit(OTHER)
def shorten_a_cycle(editor):
    items = editor.choose([each for each in editor.every(adv.Cycle) if len(each.items) > 2],
                          lambda cycle: list(cycle.walk())).items
    items.remove(editor.rng.choice(items))


@edit(OTHER)
def change_a_condition(editor):
    condition = editor.choose(editor.every(Condition))
    before = condition.source()
    while condition.source() == before:
        other = editor.writer.condition()
        member = editor.rng.choice(("variable", "operator", "value"))
        setattr(condition, member, getattr(other, member))


@edit(OTHER)
def swap_two_calls(editor):
    swap_sum(editor, lambda operands: all(each.every(scr.Call) for each in operands))
