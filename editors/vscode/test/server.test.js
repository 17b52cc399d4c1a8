"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { checkTypes } = require("./scratch.js");
const inn = require("./server/inn.js");
const { Writer, edited, heard } = require("./writer.js");

test("diagnostics follow unsaved text into other files, and a quick fix mends it", async (context) => {
  const writer = await Writer.open(context, inn);
  await writer.type("till.carl");
  assert.deepEqual(await writer.problems("inn.adv"), []);
  await writer.type("till.carl", inn["till.carl"].replace("price", "prize"));
  assert.deepEqual(await writer.problems("inn.adv"), ["8:12 unknown-name"]);
  const range = writer.diagnostics.get("inn.adv")?.[0].range;
  const [fix] = await writer.ask("codeAction", "inn.adv", { range, context: { diagnostics: [] } });
  assert.equal(fix.title, "Change to 'prize'");
  await writer.apply(fix.edit);
  assert.deepEqual(await writer.problems("inn.adv"), []);
  await writer.close("till.carl");
  assert.deepEqual(await writer.problems("inn.adv"), ["8:12 unknown-name"]);
  await writer.close("inn.adv");
  await writer.problems("inn.adv");
  assert.deepEqual(await writer.problems("inn.adv"), []);
});

test("a warning can be allowed", async (context) => {
  const writer = await Writer.open(context, { "a.carl": "action start {\n  spare : int\n}\n" });
  await writer.type("a.carl");
  assert.deepEqual(await writer.problems("a.carl"), ["1:2 unused"]);
  const range = { start: { line: 1, character: 0 }, end: { line: 1, character: 0 } };
  await writer.apply((await writer.ask("codeAction", "a.carl", { range, context: { diagnostics: [] } })).at(-1).edit);
  assert.deepEqual(await writer.problems("a.carl"), []);
});

test("plays and manifests have diagnostics", async (context) => {
  const writer = await Writer.open(context, inn);
  await writer.type("tests/night.play");
  assert.deepEqual(await writer.problems("tests/night.play"), []);
  await writer.type("tests/new.play", 'Rng bell\ndo Take kee\nexpect coins\nexpect ending poor\nfire "a\nwait\n');
  assert.deepEqual(await writer.problems("tests/new.play"), [
    "0:0 unknown-name",
    "1:8 unknown-name",
    "2:7 type-mismatch",
    "3:14 unknown-name",
    "4:5 syntax",
    "5:0 syntax",
  ]);
  await writer.type("fabula.json", '{"sorces": []}');
  assert.deepEqual(await writer.problems("fabula.json"), ["0:1 unknown-name"]);
});

test("each game of a workspace stands by itself, as does a file outside them", async (context) => {
  const writer = await Writer.open(context, {
    "a/one.adv": "var n = 1\n",
    "a/parts/two.adv": "log(n)\n",
    "b/fabula.json": '{"sources": ["one.adv"]}',
    "b/one.adv": "var n = 2\nlog(n)\n",
    "b/draft.adv": "log(n)\n",
  });
  assert.deepEqual(writer.places(await writer.askAt("definition", "a/parts/two.adv", "‸n)")), ["a/one.adv:1"]);
  assert.deepEqual(writer.places(await writer.askAt("definition", "b/one.adv", "‸n)")), ["b/one.adv:1"]);
  await writer.type("b/draft.adv");
  await writer.type("a/unsaved.adv", "log(n)\n");
  await writer.type("untitled:1", "action start { print m; }", "fabula-carl");
  assert.deepEqual(await writer.problems("b/draft.adv"), ["0:4 unknown-name"]);
  assert.deepEqual(await writer.problems("a/unsaved.adv"), []);
  assert.deepEqual(await writer.problems("untitled:1"), ["0:21 unknown-name"]);
  assert.deepEqual(
    writer.places(
      (await writer.request("workspace/symbol", { query: "n" })).map((/** @type {any} */ each) => each.location),
    ),
    ["a/one.adv:1", "b/one.adv:1"],
  );
  assert.equal(
    await writer.request("fabula/game", { textDocument: { uri: writer.uri("a/parts/two.adv") } }),
    writer.uri("a"),
  );

  fs.writeFileSync(path.join(writer.folder, "a/one.adv"), "");
  await writer.connection.sendNotification("workspace/didChangeWatchedFiles", { changes: [] });
  assert.deepEqual(await writer.problems("a/unsaved.adv"), ["0:4 unknown-name"]);

  const lone = await Writer.open(context, { "a.adv": "var n = 1\nlog(n)", "b.adv": "var n = 1" }, { rootUri: null });
  await lone.type("a.adv");
  assert.deepEqual([await lone.problems("a.adv"), await lone.problems("b.adv")], [[], []]);
});

test("a game that is opened through a link keeps that path", async (context) => {
  const writer = await Writer.open(context, { ".real/a.adv": "log(n)", ".real/b.adv": "var n = 1" });
  fs.symlinkSync(".real", path.join(writer.folder, "game"));
  assert.deepEqual(writer.places(await writer.askAt("definition", "game/a.adv", "‸n)")), ["game/b.adv:1"]);
});

test("characters are counted in the encoding that was agreed on", async (context) => {
  for (const [encoding, character] of Object.entries({ "utf-8": 19, "utf-16": 16, "utf-32": 15 })) {
    const capabilities = { general: { positionEncodings: ["other", encoding] } };
    const writer = await Writer.open(context, { "a.adv": 'var né = 1\r\nlog("😀" + né + ñ)\r\n' }, { capabilities });
    assert.equal(writer.capabilities.positionEncoding, encoding);
    await writer.type("a.adv");
    assert.deepEqual(await writer.problems("a.adv"), [`1:${character} unknown-name`]);
    const range = { start: { line: 1, character }, end: { line: 1, character: 99 } };
    const textDocument = { uri: writer.uri("a.adv"), version: 9 };
    await writer.connection.sendNotification("textDocument/didChange", {
      textDocument,
      contentChanges: [{ range, text: "1)" }],
    });
    assert.deepEqual(await writer.problems("a.adv"), []);
  }
});

test("hover gives types and comments", async (context) => {
  const writer = await Writer.open(context, inn);
  /** @param {string} name @param {string} piece */
  const hover = async (name, piece) => (await writer.askAt("hover", name, piece))?.contents.value;
  assert.equal(await hover("till.carl", "print ‸coins"), "var coins: real = 3\nWhat the guest can pay.");
  assert.equal(
    await hover("inn.adv", "‸price("),
    "function price takes nights : int returns int\nTwice as much on Sundays.",
  );
  assert.equal(await hover("inn.adv", ".Tri‸ps"), "Servant.Trips: integer\nUp the stairs.");
  assert.equal(await hover("inn.adv", "Take key‸"), 'item key "a brass key"');
  assert.equal(await hover("staff.scriptarin", "Log(‸Case1"), "Rounds.Case1: Bag");
  assert.equal(await hover("tests/night.play", "stout.‸Ale"), "Cask.Ale: real");
  assert.equal(await hover("inn.adv", "‸waitEvent"), "waitEvent(string)\nWaits for an event.");
  assert.match(await hover("tests/night.play", "‸fire"), /Fire an event/);
  assert.match(await hover("fabula.json", "‸production"), /Scenes/);
  assert.equal(await hover("inn.adv", "What ‸the"), undefined);
});

test("an event is defined by its listeners, and used in every language", async (context) => {
  const writer = await Writer.open(context, inn);
  const listeners = ["inn.adv:14", "staff.scriptarin:20", "till.carl:5"];
  const callers = ["cellar.rea:5", "fabula.json:2", "inn.adv:11", "tests/night.play:2", "tests/night.play:5"];
  assert.deepEqual(writer.places(await writer.askAt("definition", "cellar.rea", '"‸Rung')), listeners);
  const found = await writer.askAt("references", "staff.scriptarin", "‸OnRung", {
    context: { includeDeclaration: false },
  });
  assert.deepEqual(writer.places(found), callers);
  assert.equal((await writer.askAt("documentHighlight", "inn.adv", '"‸Rung')).length, 2);
});

test("a library's declaration can be read, but not renamed", async (context) => {
  const files = { "fabula.json": '{"libraries": ["rpg"]}', "a.scriptarin": "class Ann expands Character;\n" };
  const writer = await Writer.open(context, files, { initializationOptions: { showsLibraries: true } });
  const [{ uri, range }] = await writer.askAt("definition", "a.scriptarin", "‸Character");
  assert.match(
    (await writer.request("fabula/library", { textDocument: { uri } })).split("\n")[range.start.line],
    /^class Character/,
  );
  await assert.rejects(writer.askAt("rename", "a.scriptarin", "‸Character", { newName: "Folk" }), /library/);
});

test("symbols, folds and colours show a file's structure", async (context) => {
  const capabilities = { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } };
  const writer = await Writer.open(context, inn, { capabilities });
  /** @type {(symbols: any[]) => string} */
  const outline = (symbols) =>
    symbols.map(({ name, children }) => name + (children.length ? `(${outline(children)})` : "")).join(" ");
  assert.equal(
    outline(await writer.ask("documentSymbol", "staff.scriptarin")),
    "Bag(Weight Label) Mood(Calm Cross) Servant(Trips Load Carry) Porter(Temper Carry OnRung Dozing Rounds(Case1))",
  );
  const folds = await writer.ask("foldingRange", "staff.scriptarin");
  assert.equal(
    folds.map((/** @type {any} */ fold) => `${fold.startLine + 1}-${fold.endLine + 1}`).join(" "),
    "4-11 7-10 8-10 13-30 15-18 16-18 22-29 23-29",
  );

  await writer.type("inn.adv", `/* a\nb */ script s on Ring bell { log("😀" + coins) }\n${inn["inn.adv"]}`);
  const { data } = await writer.ask("semanticTokens/full", "inn.adv");
  const lines = writer.read("inn.adv").split("\n");
  const words = [];
  for (let at = 0, line = 0, column = 0; (line += data[at]) < 2; at += 5) {
    column = data[at + 1] + (data[at] ? 0 : column);
    words.push(
      `${lines[line].substr(column, data[at + 2])}=${writer.capabilities.semanticTokensProvider.legend.tokenTypes[data[at + 3]]}`,
    );
  }
  assert.equal(
    words.join(" "),
    '/* a=comment b */=comment script=keyword s=function on=keyword Ring=macro bell=enumMember log=function "😀"=string coins=variable',
  );
});

test("formatting keeps the line ends, and leaves a broken file alone", async (context) => {
  const writer = await Writer.open(context, { "a.carl": "action start{print 1;\r\nprint  2;}" });
  await writer.type("a.carl");
  const options = { tabSize: 8, insertSpaces: false };
  const formatted = edited(writer.read("a.carl"), await writer.ask("formatting", "a.carl", { options }));
  assert.equal(formatted, "action start {\r\n  print 1;\r\n  print 2;\r\n}\r\n");
  await writer.type("a.carl", "action  start {");
  assert.equal(await writer.ask("formatting", "a.carl", { options }), null);
});

test("a request is cancelled while it waits, and a wrong one has its error", async (context) => {
  const writer = await Writer.open(context, inn);
  const replies = new Promise((resolve) => {
    let all = "";
    writer.server.stdout.on("data", (text) => (all += text).includes('"id":"b"') && resolve(all));
  });
  const hover = {
    method: "textDocument/hover",
    params: { textDocument: { uri: writer.uri("inn.adv") }, position: { line: 2, character: 5 } },
  };
  const bodies = [
    "{",
    { id: "a", ...hover },
    { method: "$/cancelRequest", params: { id: "a" } },
    { id: "b", ...hover },
  ];
  const texts = bodies.map((body) => (typeof body === "string" ? body : JSON.stringify({ jsonrpc: "2.0", ...body })));
  writer.server.stdin.write(texts.map((text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`).join(""));
  assert.match(String(await replies), /-32700[^]*-32800[^}]*},"id":"a"[^]*"id":"b"/);
  await assert.rejects(writer.request("textDocument/colour", {}), { code: -32601 });
  await assert.rejects(writer.request("textDocument/hover", {}), { code: -32602 });
});

require("./server/completion.js");
require("./server/renaming.js");

test("every result above has the type that the protocol gives it", () =>
  checkTypes('import * as P from "vscode-languageserver-protocol";', heard));
