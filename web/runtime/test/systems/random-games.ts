/** Games that follow from a seed alone, never fail, and show the last bit of many reals. */

class Dice {
  constructor(private state: number) {}

  below(count: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * count);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  /** From 0 to `most`, with digits that no double holds exactly. */
  real(most: number): string {
    return ((this.below(1e9) / 1e9) * most).toFixed(9);
  }
}

function times(count: number, make: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => make(index)).join("\n");
}

/** Each `_` is an operand. Sums of products are what a compiler would like to fuse. */
const formulas = [
  "(_ + _)",
  "(_ - _)",
  "(_ * _ + _)",
  "(_ - _ * _)",
  "(_ / (abs(_) + 0.1))",
  "(_ mod (abs(_) + 0.1))",
  "sqrt(abs(_))",
  "min(_, _)",
  "max(_, _)",
  "Sin(_)",
  "Cos(_)",
  "Tan(_)",
  "Atan2(_, _)",
  "Exp(_ mod 9.0)",
  "Ln(abs(_) + 0.001)",
  "Pow(abs(_) + 0.5, _ mod 3.0)",
  "Lerp(_, _, _)",
  "Clamp(_, _, _)",
];

function expression(dice: Dice, forms: string[], leaves: string[], depth: number): string {
  if (depth === 0) return dice.below(4) === 0 ? dice.real(10) : dice.pick(leaves);
  return dice.pick(forms).replace(/_/g, () => expression(dice, forms, leaves, dice.below(depth)));
}

/** `Tame` goes on from frame to frame, so an error grows. `Wild` overflows, underflows and is at times no number. */
function script(dice: Dice): string {
  const forms = [
    ...formulas,
    "distance(Point(_, _), Point(_, _))",
    "Dot(Point(_, _), Lerp(Point(_, 1), Point(2, _), 0.3))",
    "toReal(toString(_ mod 1e9))",
    "(Round(_ mod 1e9) + Floor(_ mod 1e9) / 7)",
  ];
  const tame = ["Tame[0]", "Tame[1]", "Tame[2]", "Tame[3]", "Time", "RandomReal()"];
  const wild = [...tame, "(Tame[0] * 1e308)", "(Tame[1] * 1e-310)", "(Tame[2] * 1e22)", "(Tame[3] * -0.0)"];
  return `
var Tame := [${dice.real(9)}, ${dice.real(9)}, -${dice.real(9)}, ${dice.real(9)}];
var Wild := [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
class Sums;
state Summing;
begin
  loop:
${times(8, (at) => `Tame[${at % 4}] := (${dice.real(1)} + ${expression(dice, forms, tame, 3)}) mod 100.0;`)}
${times(8, (at) => `Wild[${at}] := ${expression(dice, formulas, wild, 3)};`)}
    Log(Tame);
    Log(Wild);
    Log(${expression(dice, forms, [dice.real(10), dice.real(1000)], 3)});
    Log(sum(Unit.Life) + " " + sum(Unit.Heat) + " " + sum(Unit.Seen));
    wait(0.05);
end;
class Walker;
state Walking;
begin
  loop:
    WalkTo(Point(Tame[0], Tame[1]));
    Log(Time);
end;`;
}

/** Some rules are all vector instructions, and the units don't fill their last vector. */
function economy(dice: Dice): string {
  const fields = ["Life", "Heat", "Position.x", "Position.y", "dt"];
  const rule = (forms: string[]) => `Clamp(${expression(dice, forms, fields, 3)}, -50.0, 50.0)`;
  const restriction = () => dice.pick(["Side <> Side", "Side = Side", "Life < Heat OR Side <> Side", "Heat >= Life"]);
  const unit = () =>
    `Unit { Position = (${dice.real(200)}, ${dice.real(200)}); Side = ${dice.below(3)}; Life = ${dice.real(9)} };`;
  return `
Unit = { Position: Vector2; Side: int; Life: real; Heat: real; Seen: real; Near: List real; A: Harm; B: Share; C: Watch }
Harm = TARGET Unit; RESTRICTION ${restriction()}; RADIUS ${dice.real(90)}; TRANSFER CONSTANT Life - Heat * ${dice.real(1)}
Share = TARGET Unit; RESTRICTION ${restriction()}; RADIUS ${dice.real(90)}; TRANSFER Heat + Life * ${dice.real(1)}
Watch = TARGET Unit; RADIUS ${dice.real(60)}; INSERT Life -> Near
RULE Unit.Life := 0.5 * Life + ${rule(formulas.slice(0, 4).concat("sqrt(abs(_))"))};
RULE Unit.Heat := 0.5 * Heat + ${rule(formulas)};
RULE Unit.Seen := sum(Near);
RULE Unit.Position := Position + normalize((Life, Heat)) * dt * ${dice.real(99)};
WORLD {
${times(3 + dice.below(300), unit)}
}`;
}

/** Its files, by name. */
export function randomGame(seed: number): Record<string, string> {
  const dice = new Dice(Math.imul(seed, 0x9e3779b9));
  return { "sums.scriptarin": script(dice), "units.rea": economy(dice) };
}
