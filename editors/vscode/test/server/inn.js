"use strict";

/** A game in all four languages, which share names and an event. */
module.exports = {
  "fabula.json": `{
  "production": {"sounds": ["gong"], "scenes": {"bar": {"keys": {"r": "Rung"}}}}
}
`,
  "inn.adv": `verbs Ring, Take
// What the guest can pay.
var coins = 3
item key "a brass key"
room hall { player ida object bell object key }
room yard { }

script ring on Ring bell {
  var tip = price(2)
  coins -= tip
  fireEvent("Rung")
}
script take on Take key { hide(key) inventoryAdd(key) setRoom(yard) }
script echo on event "Rung" { waitEvent("Quiet") log(Porter.Trips + coins) }
ending rich when coins > 9
`,
  "till.carl": `# Twice as much on Sundays.
function price takes nights : int returns int {
  return (nights * 2);
}
action Rung { playSound "gong"; print coins; }
`,
  "staff.scriptarin": `type Bag = record Weight: integer; Label: string; end;
type Mood = (Calm, Cross);

class Servant; abstract;
var Trips: integer; // Up the stairs.
var Load: array of Bag;
procedure Carry(What: Bag; Floors: integer);
begin
  Append(Load, What);
  Trips += Floors;
end;

class Porter expands Servant;
var Temper: Mood;
procedure Carry(What: Bag; Floors: integer);
begin
  inherited Carry(What, Floors);
  Temper := Cross;
end;
event OnRung(); begin goto Rounds; end;
state Dozing; initial; begin end;
state Rounds;
begin
  init:
    var Case1: Bag;
    Carry(Case1, 2);
    wait(60);
    Log(Case1.Weight + Load[0].Label + Temper);
    FireEvent("Quiet");
end;
`,
  "cellar.rea": `Cask = { Position: Vector2; Ale: Var float32; Leak: Leaking }
Jug = { Position: Vector2; Ale: Var float32 }
Mug = { Position: Vector2; Ale: Var float32 }
Leaking = TARGET Jug, Mug; TRANSFER CONSTANT Ale + 1.0
FIRE "Rung" FROM Jug WHEN Ale > 1000;
WORLD { stout = Cask { Ale = 5 }; jug = Jug { } }
`,
  "tests/night.play": `Ring bell &
fire Rung &
expect Porter.state = "Rounds" and coins < 0 and stout.Ale > 0
call price [toInt coins]
send Porter.Rung
Take key
expect room = yard
`,
};
