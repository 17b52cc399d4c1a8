#!/usr/bin/env python3
"""Prints a random game that works on arrays, dictionaries and texts, and writes what Python makes of the same steps.

usage: oracle.py SEED EXPECTED > game.scriptarin. The game waits now and then, so it can be saved between the steps.
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path

HEAD = """type Card = record Rank: integer; Name: string; end;
function Lower(A, B: Card): boolean; begin return A.Rank < B.Rank; end;
procedure Bump(var N: integer); begin N += 10; end;
var A, KeptA: array of integer; var D, KeptD: dictionary of string to integer;
var Cards: array of Card; var S: string; var Piles: dictionary of Card to array of integer;
class Main;
state Go;
begin
init:"""


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return "[" + ", ".join(map(shown, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{shown(key)}: {shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return f"(Rank: {value[0]}, Name: {value[1]})"
    return str(value)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class Model:
    """Each step prints its statement, and does the same here."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.numbers: list[int] = []
        self.stock: dict[str, int] = {}
        self.cards: list[tuple[int, str]] = []
        self.piles: dict[tuple[int, str], list[int]] = {}
        self.kept: tuple[list[int], dict[str, int]] = ([], {})
        self.text = ""
        self.expected: list[str] = []

    def log(self, expression: str, value: object) -> None:
        print(f"Log({expression});")
        self.expected.append(shown(value))

    def word(self, longest: int = 2) -> str:
        return "".join(self.random.choices("aaabé Ω𝄞", k=self.random.randint(0, longest)))

    def array_step(self) -> None:
        numbers, draw = self.numbers, self.random.randint
        at, count, value = draw(0, len(numbers)), draw(0, 4), draw(-5, 20)
        form = draw(0, 9)
        if form < 3:
            print(f"Insert(A, {at}, {value});")
            numbers.insert(at, value)
        elif form == 3 and at < len(numbers):
            print(f"Delete(A, {at}, {count});")
            del numbers[at:at + count]
        elif form == 4:
            print(f"A := A + Slice(A, {at}, {count}) + [{value}];")
            numbers += [*numbers[at:at + count], value]
        elif form == 5:
            print("Reverse(A);")
            numbers.reverse()
        elif form == 6:
            print("Sort(A);")
            numbers.sort()
        elif form == 7:
            self.log(f"IndexOf(A, {value})", numbers.index(value) if value in numbers else -1)
        elif form == 8:
            self.cards += [(value % 5, str(len(self.cards))), (count, "")]
            print(f'Cards += [Card({value % 5}, "{len(self.cards) - 2}"), Card({count}, "")]; Sort(Cards, Lower);')
            self.cards.sort(key=lambda card: card[0])
            self.log("Cards", self.cards)
        self.log("A", numbers)

    def dictionary_step(self) -> None:
        stock, key, form = self.stock, self.word(), self.random.randint(0, 7)
        card = (self.random.randint(0, 1), self.word(1))
        if form < 2:
            print(f"D[{quoted(key)}] += 3;" if form == 0 else f"Bump(D[{quoted(key)}]);")
            stock[key] = stock.get(key, 0) + (3 if form == 0 else 10)
        elif form < 4:
            print(f"Remove(D, {quoted(key)});")
            stock.pop(key, None)
        elif form == 4:
            self.log(f"Get(D, {quoted(key)}, -1)", stock.get(key, -1))
            self.log(f"{quoted(key)} in D", key in stock)
        elif form == 5:
            print(f"Append(Piles[Card({card[0]}, {quoted(card[1])})], Length(D));")
            self.piles.setdefault(card, []).append(len(stock))
            self.log("Piles", self.piles)
        elif form == 6:
            print("for K in D do if D[K] mod 2 = 0 then Remove(D, K) else D[K]++;")
            self.stock = stock = {name: value + 1 for name, value in stock.items() if value % 2}
        self.log("D", stock)
        self.log("D = KeptD", stock == self.kept[1])

    def text_step(self) -> None:
        added = self.word(12)
        print(f"S += {quoted(added)};")
        self.text = text = self.text + added
        start = self.random.randint(0, len(text))
        part = self.random.choice([self.word(2), text[start:start + 20]]) or "a"
        self.log(f"IndexOf(S, {quoted(part)})", text.find(part))
        self.log(f"Split(S, {quoted(part)})", text.split(part))
        self.log(f"Replace(S, {quoted(part)}, {quoted(added)})", text.replace(part, added))
        self.log(f'Join(Split({quoted(added)}, ""), "|")', "|".join(added))
        self.log(f'"<" + Trim({quoted(added)}) + ">"', f"<{added.strip()}>")
        self.log(f"UpperCase({quoted(added)}) + LowerCase({quoted(added)})", added.upper() + added.lower())
        self.log(f"[StartsWith(S, {quoted(part)}), EndsWith(S, {quoted(part)})]",
                 [text.startswith(part), text.endswith(part)])
        if start < len(text):
            self.log(f"S[{start}] + Ord(S[{start}]) + Length(S)", f"{text[start]}{ord(text[start])}{len(text)}")

    def pause(self) -> None:
        self.log("KeptA", self.kept[0])
        self.log("KeptD", self.kept[1])
        print("KeptA := A; KeptD := D; wait(1);")
        self.kept = (list(self.numbers), dict(self.stock))


def main() -> None:
    model = Model(int(sys.argv[1]))
    steps: list[Callable[[], None]] = [model.array_step, model.dictionary_step, model.text_step, model.pause]
    print(HEAD)
    for step in model.random.choices(steps, [8, 12, 2, 1], k=300):
        step()
    print("end;")
    Path(sys.argv[2]).write_text("".join(line + "\n" for line in model.expected), encoding="utf-8")


if __name__ == "__main__":
    main()
