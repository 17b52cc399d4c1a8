import assert from "node:assert/strict";
import { test } from "node:test";

import type { Offer, Options, Value, VM } from "../src/index.js";
import { build, runtime, write } from "./native.js";

function started(name: string, source: string, options: Options = {}): VM {
  const vm = build(write(name, source)).play(options);
  vm.start();
  return vm;
}

const inn = `verbs Talk, Use
item coin "a thin coin"
var beds = 2
room inn "The inn" { player guy at (0, 0) character host at (100, 0) }
script greet on Talk host { walkToObj(guy, host) host: "Welcome." inventoryAdd(coin) beds -= 1 }
script pay on Use coin host { host: "Thanks." }`;

test("the view has a walk and a line while they last", () => {
  const vm = started("inn.adv", inn);
  vm.sentence("Talk", "host");
  vm.advance(500);
  const guy = vm.look().things[0];
  assert.deepEqual([guy?.position, guy?.walking, vm.look().due], [[50, 0], true, 1000]);
  vm.advance(500.25);
  assert.deepEqual(
    vm.look().lines.map((line) => [line.speaker, line.text, line.ends]),
    [["host", "Welcome.", 3500]],
  );
  assert.equal(vm.now, 1000.25);
  vm.settle();
  assert.deepEqual(vm.look().carried, [{ name: "coin", description: "a thin coin" }]);
  assert.deepEqual(vm.look().grammar[1], { name: "Use", alone: false, one: true, two: true });
  assert.equal(vm.look().due, null);
});

test("a host ends the walks that it takes, and hears when a load voids one", () => {
  const offers: Offer[] = [];
  const cancelled: number[] = [];
  const vm = started("inn.adv", inn, {
    takeOver: (offer) => offers.push(offer) > 0,
    onCancel: (request) => cancelled.push(request),
  });
  const save = vm.save();
  vm.sentence("Talk", "host");
  assert.deepEqual([offers[0]?.effect, offers[0]?.ms, offers[0]?.path.at(-1)], ["walkToObj", 1000, [100, 0]]);
  vm.finish(offers[0]?.request ?? 0);
  assert.deepEqual(offers[1]?.args, ["host", "Welcome."]);
  vm.load(save);
  assert.deepEqual(cancelled, [offers[1].request]);
});

test("a reload carries the game over", () => {
  const vm = started("inn.adv", inn);
  vm.setGlobal("beds", 7.5);
  assert.equal(vm.reload(build(write("inn.adv", inn.replace("beds -= 1", "beds -= 2")))), "");
  vm.sentence("Talk", "host");
  vm.settle();
  assert.equal(vm.getGlobal("beds"), 5.5);
});

test("each failure has its status and its reason", () => {
  const vm = started("inn.adv", inn);
  assert.throws(() => vm.sentence("Use", "coin"), { status: "refused", message: /coin is neither here nor/ });
  assert.throws(() => vm.start(), { status: "misuse" });
  assert.throws(() => vm.advance(NaN), { status: "misuse" });
  assert.throws(() => vm.click("a\0b"), { status: "misuse" });
  assert.throws(() => vm.load(vm.save().slice(0, 40)), { status: "bad-data" });
  assert.throws(() => runtime.module(new Uint8Array(0)), { status: "bad-data" });
  vm.free();
  vm.free();
  assert.throws(() => vm.look(), { status: "misuse", message: "the VM has been freed" });
});

test("values go in and come out as they are", () => {
  const vm = started(
    "values.scriptarin",
    `type Kit = record N: integer; R: real; S: string; B: boolean; P: point; L: array of integer; end;
     function Same(K: Kit): Kit; begin return K; end;`,
  );
  const kit: Value = { N: 2n ** 63n - 1n, R: -Infinity, S: "\uFEFFż\0😀", B: true, P: [1.5, -2], L: [-3, 2 ** 40] };
  assert.deepEqual(vm.call("Same", kit), kit);
  const long = { ...kit, S: "x".repeat(20_000_000) };
  assert.deepEqual(vm.call("Same", long), long);
  assert.throws(() => vm.call("Same", { ...kit, N: 2n ** 63n }), { status: "misuse" });
});

const door = `native function Luck(Sides: integer): integer;
class Door; native;
native var Angle: real;
native latent procedure Swing(Speed: real);
state Shut;
begin
  init: Angle := Angle + Luck(6); Swing(2); Log("open");
end;`;

function doorHost(heard: Value[], luck: () => number): Options {
  return {
    onEffect: ({ effect, args }) => effect === "log" && heard.push(args),
    functions: {
      Luck: { signature: "(int): int", call: luck },
      "Door.Swing": {
        signature: "latent (real)",
        call: ({ self, args, defer }) => void heard.push([self, args], defer()),
      },
    },
    fields: { "Door.Angle": { type: "real", get: () => 0.5, set: (_, value) => heard.push(value) } },
    classes: { Door: { created: (self) => heard.push(self) } },
  };
}

test("natives are bound", () => {
  const heard: Value[] = [];
  const vm = started(
    "door.scriptarin",
    door,
    doorHost(heard, () => 4),
  );
  vm.finish(Number(heard.pop()));
  vm.advance(20);
  assert.deepEqual(heard, ["Door", 4.5, ["Door", [2]], ["open"]]);
  assert.equal(vm.getField("Door", "state"), "Shut");
  assert.throws(() => started("door.scriptarin", door), { status: "refused", message: /Luck/ });
});

test("a callback that throws fails the script, at its place", () => {
  const host = doorHost([], () => assert.fail("no dice"));
  assert.throws(() => started("door.scriptarin", door, host), { status: "failed", message: /:7:.*no dice/ });
});

test("a host may go on after an error", () => {
  const subjects: string[] = [];
  const source = "var n = 0 script bad on start { log(1 / n) } script good on start { n += 1 }";
  const vm = started("on.adv", source, { onError: (fault) => subjects.push(fault.subject) > 0 });
  assert.deepEqual([subjects, vm.getGlobal("n")], [["bad"], 1]);
});

test("runaway scripts are stopped, and the runtime goes on", () => {
  const source = `function Deep(N: integer): integer; begin return Deep(N + 1) + 1; end;
    procedure Spin; begin while true do ; end;
    procedure Grow; var S: string; begin S := "x"; while true do S := S + S; end;`;
  for (const [call, message] of [
    [(vm: VM) => vm.call("Deep", 0), /deep/],
    [(vm: VM) => vm.call("Spin"), /steps/],
    [(vm: VM) => vm.call("Grow"), /memory/],
  ] as const) {
    const vm = started("runaway.scriptarin", source, { maxSteps: 1e7, maxMemory: 1e6 });
    assert.throws(() => call(vm), { status: "failed", message });
  }
});

test("REA's columns are read and written", () => {
  const vm = started("ants.rea", "Ant = { Position: Vector2; Life: float32; Legs: int }");
  vm.addRow("Ant", { Position: [1, 2], Life: 0.5 }, "queen");
  vm.addRow("Ant");
  vm.setCell("Ant", "Legs", 1, 6);
  assert.deepEqual(vm.look().types, [{ name: "Ant", count: 2, fields: ["Position", "Life", "Legs"] }]);
  assert.equal(vm.names("Ant")[0], "queen");
  assert.deepEqual(vm.column("Ant", "Position", 1), [[1, 2]]);
  assert.deepEqual(vm.column("Ant", "Life"), [0.5, 0]);
  assert.deepEqual(vm.column("Ant", "Legs"), [0, 6]);
});

test("texts spell the same reals as natively", () => {
  const source = "function Read(S: string): real; begin return toReal(S); end;";
  const read = (text: string) => started("read.scriptarin", source).call("Read", text);
  assert.deepEqual([" +1.5 ", "-.5", "2.", "1E3", "0e-999", "5e-324"].map(read), [1.5, -0.5, 2, 1000, 0, 5e-324]);
  for (const text of ["+", "++1", "0x10", "1e", "inf", "1e999", "1e-999", "1,5"])
    assert.throws(() => read(text), { message: /is not a number/ }, text);
});

test("the language changes an open choice, and lines keep their ids", () => {
  const ids: unknown[] = [];
  const vm = build("samples/ferry").play({ onEffect: (effect) => effect.ids && ids.push(effect.ids) });
  vm.start();
  vm.settle();
  vm.sentence("Talk", "ferryman");
  vm.settle();
  const english = vm.look();
  vm.setLanguage("pl_PL");
  const polish = vm.look();
  assert.deepEqual([english.language, polish.language, polish.languages], ["en", "pl", ["en", "pl"]]);
  assert.notDeepEqual(polish.options, english.options);
  assert.deepEqual([polish.ids], ids);
});

test("a dictionary is a record, also with points for keys", () => {
  const vm = started(
    "keys.scriptarin",
    "function At(D: dictionary of point to integer): integer; begin return D[Point(1.5, -2)]; end;",
  );
  assert.equal(vm.call("At", { "<0, 1e3>": 1, "<1.5, -2>": 7 }), 7);
});
