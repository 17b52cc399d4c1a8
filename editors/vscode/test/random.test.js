"use strict";

// Throws random requests and edits at both servers. FABULA_SEED and FABULA_ROUNDS choose other and longer runs.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { StreamMessageReader } = require("vscode-languageserver-protocol/node");
const { fabula, scratch } = require("./scratch.js");
const inn = require("./server/inn.js");
const { Writer, positionOf } = require("./writer.js");

const SEED = Number(process.env.FABULA_SEED ?? 1);
const ROUNDS = Number(process.env.FABULA_ROUNDS ?? 400);

class Dice {
  state = SEED;

  /** From 0 up to the limit. @param {number} limit */
  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  /** @template T @param {T[]} items */
  pick(items) {
    return items[this.below(items.length)];
  }

  /** Now and then, one part of a message is of another kind, out of range or missing. @param {any} message @returns {any} */
  garble(message, chance = 12) {
    if (this.below(chance) > 0) return message;
    const keys = message && typeof message === "object" ? Object.keys(message) : [];
    if (keys.length === 0 || this.below(5) === 0)
      return this.pick([null, undefined, -1, 0.5, 2 ** 31, 1e30, "", "\0", true, [], {}, [[]]]);
    const key = this.pick(keys);
    return Object.assign(structuredClone(message), { [key]: this.garble(message[key], 1) });
  }
}

const NAMES = Object.keys(inn);
const PIECES = [
  ...(Object.values(inn)
    .join("")
    .match(/\w+|[^\w]/g) ?? []),
  "😀",
  "é",
  "/*",
  "\r\n",
  "\\",
  '$"{',
  "#",
  "@",
];

test("the language server answers random requests about randomly edited texts", async (context) => {
  const dice = new Dice();
  const workspaceEdit = { documentChanges: true, resourceOperations: ["create"], changeAnnotationSupport: {} };
  const writer = await Writer.open(context, inn, { capabilities: { workspace: { workspaceEdit } } });
  const methods = ["completion", "completion", "completion", "signatureHelp", "hover", "definition", "references"];
  methods.push("documentHighlight", "documentSymbol", "foldingRange", "semanticTokens/full", "semanticTokens/range");
  methods.push("codeAction", "prepareRename", "rename", "formatting");
  const answers = [];
  for (let round = 0; round < ROUNDS; round++) {
    const name = dice.pick(NAMES);
    const letters = [...writer.read(name)];
    const at = dice.below(letters.length + 1);
    const action = dice.below(20);
    if (action < 3) await writer.close(name);
    if (action >= 10) {
      const added = Array.from({ length: dice.below(3) }, () => dice.pick(PIECES)).join(dice.pick(["", " "]));
      letters.splice(at, dice.pick([0, 0, 1, 5, 40, letters.length]), added);
      await writer.type(name, letters.join(""));
    }
    const position = positionOf(writer.read(name), letters.slice(0, at + dice.below(2)).join("").length);
    const range = { start: positionOf(writer.read(name), dice.below(letters.length)), end: position };
    const question = {
      textDocument: { uri: writer.uri(name) },
      position,
      range,
      newName: dice.pick(PIECES),
      context: {},
    };
    const sent = dice.garble(question);
    const method = `textDocument/${dice.pick(methods)}`;
    const allowed = sent === question ? [-32803] : [-32803, -32602];
    const answer = writer.connection.sendRequest(method, sent).catch((error) => {
      assert.ok(allowed.includes(error.code), `round ${round}, ${method} ${JSON.stringify(sent)}: ${error.message}`);
    });
    answers.push(answer);
    if (dice.below(3) > 0) await answer;
  }
  assert.ok((await Promise.all(answers)).filter(Boolean).length > ROUNDS / 3);

  // After all those edits it must hold the texts that we hold, and so say what a new server says of them.
  const fresh = await Writer.open(context, inn);
  for (const name of NAMES) {
    if (!writer.texts.has(name)) await writer.type(name);
    await fresh.type(name, writer.read(name));
  }
  for (const name of NAMES) {
    assert.deepEqual(await writer.problems(name), await fresh.problems(name), name);
    assert.deepEqual(await writer.ask("semanticTokens/full", name), await fresh.ask("semanticTokens/full", name), name);
  }
});

test("the debug adapter answers each of many random requests once", async (context) => {
  const dice = new Dice();
  const deep = "function deep takes d : int returns int { if d > 0 { return [deep (d - 1)]; } return 0; }";
  const folder = scratch({ ...inn, "deep.carl": deep });
  const adapter = spawn(fabula, ["dap"], { cwd: folder, stdio: ["pipe", "pipe", "inherit"] });
  context.after(() => {
    adapter.kill();
    fs.rmSync(folder, { recursive: true });
  });
  const exited = once(adapter, "exit");
  const seen = { threads: [1], frames: [1], references: [1], names: ["coins"], data: ["coins"], stops: 0 };
  /** @type {Map<number, (response: any) => void>} */
  const waiting = new Map();
  new StreamMessageReader(adapter.stdout).listen((/** @type {any} */ message) => {
    if (message.event === "stopped") seen.stops++;
    if (message.type !== "response") return;
    const { threads = [], stackFrames = [], scopes = [], variables = [], dataId } = message.body;
    for (const { id } of threads) seen.threads.push(id);
    for (const { id } of stackFrames) seen.frames.push(id);
    for (const { variablesReference } of [...scopes, ...variables])
      if (variablesReference) seen.references.push(variablesReference);
    for (const { name } of variables) seen.names.push(name);
    if (dataId) seen.data.push(dataId);
    (waiting.get(message.request_seq) ?? assert.fail("a second response"))(message);
    waiting.delete(message.request_seq);
  });
  let seq = 0;
  /** @param {string} command @param {unknown} details @returns {Promise<any>} */
  const send = (command, details) => {
    const body = JSON.stringify({ seq: ++seq, type: "request", command, arguments: details });
    adapter.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    return Promise.race([
      new Promise((resolve) => waiting.set(seq, resolve)),
      exited.then(() => assert.fail(`it died of ${body}`)),
    ]);
  };

  /** Mostly one of the latest. @template T @param {T[]} items */
  const recent = (items) => dice.pick(dice.below(10) > 0 ? items.slice(-4) : items);
  const values = ["1", "coins + 1", "price(3)", "[price 2]", "Load", "self", "Case1", '"x"', "1 / 0", "Porter.Load[5]"];
  values.push("tip", "What", "noun1", "stout", "::coins", "Cross", "Carry(Case1, 1)", "Floors", "Porter");
  const commands = [
    "Ring bell",
    "Take key",
    "wait 61s",
    "fire Quiet",
    "fire Rung",
    "reload",
    "save .a",
    "load .a",
    "look",
  ];
  commands.push("set Porter.Trips = 4", "set Floors = 3", "roll 1", "call price 2", "expect false", "send Porter.Rung");
  const tests = () =>
    dice.pick([
      {},
      {},
      { condition: `${dice.pick(values)} > 0` },
      { hitCondition: "% 2" },
      { logMessage: `{${dice.pick(values)}}` },
    ]);
  /** @param {() => object} make */
  const some = (make) => Array.from({ length: dice.below(4) }, () => ({ ...make(), ...tests() }));
  const thread = () => ({ threadId: recent(seen.threads) });
  const row = () => ({ variablesReference: recent(seen.references), name: recent(seen.names) });
  /** How often each is sent, and with what. @type {[string, number, () => object][]} */
  const requests = [
    ["stackTrace", 8, thread],
    ["scopes", 6, () => ({ frameId: recent(seen.frames) })],
    ["variables", 9, () => ({ ...row(), ...dice.pick([{}, {}, { start: 1, count: 2 }]) })],
    ["setVariable", 4, () => ({ ...row(), value: dice.pick(values) })],
    ["evaluate", 4, () => ({ expression: dice.pick(values), frameId: recent(seen.frames), context: "watch" })],
    ["evaluate", 4, () => ({ expression: dice.pick(commands), context: "repl" })],
    ["dataBreakpointInfo", 2, row],
    ["setDataBreakpoints", 1, () => ({ breakpoints: some(() => ({ dataId: recent(seen.data) })) })],
    [
      "setFunctionBreakpoints",
      1,
      () => ({ breakpoints: some(() => ({ name: dice.pick(["Rung", "Carry", "Porter.Rounds", "x"]) })) }),
    ],
    [
      "setBreakpoints",
      2,
      () => ({
        source: { path: path.join(folder, dice.pick(NAMES)) },
        breakpoints: some(() => ({ line: dice.below(30) })),
      }),
    ],
    ["threads", 3, thread],
  ];
  for (const command of "continue next stepIn stepIn stepOut stepBack reverseContinue pause exceptionInfo source restart".split(
    " ",
  ))
    requests.push([command, 1, thread]);
  const deck = requests.flatMap((request) => Array.from({ length: request[1] }, () => request));

  /** A watch changes nothing that a frame shows, however much stack it takes. */
  const lookTwice = async () => {
    const frameId = (await send("stackTrace", thread())).body.stackFrames?.[0]?.id;
    const { scopes } = (await send("scopes", { frameId })).body;
    if (!scopes) return;
    const look = async () =>
      (await send("variables", scopes[0])).body.variables.map((/** @type {any} */ row) => row.value);
    const before = await look();
    await send("evaluate", { expression: `deep(${dice.below(900)})`, frameId, context: "watch" });
    assert.deepEqual(await look(), before);
  };

  await send("initialize", {});
  await send("launch", { program: ".", stopOnEntry: true, input: "tests/night.play" });
  await send("configurationDone", {});
  let successes = 0;
  for (let round = 0; round < ROUNDS * 2; round++) {
    if (dice.below(60) === 0) {
      const text = inn["staff.scriptarin"];
      fs.writeFileSync(
        path.join(folder, "staff.scriptarin"),
        dice.pick([text, `\n\n${text}`, text.replace("wait(60);", ""), "class"]),
      );
    }
    if (dice.below(10) === 0) await lookTwice();
    const [command, , make] = dice.pick(deck);
    const { success, message } = await send(command, dice.garble(make()));
    if (message === "notStopped") await send("pause", {});
    successes += success ? 1 : 0;
  }
  assert.ok(successes > ROUNDS / 2 && seen.stops > ROUNDS / 10, `${successes} successes and ${seen.stops} stops`);
  adapter.stdin.end();
  assert.deepEqual(await exited, [0, null]);
});
