"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const vm = require("node:vm");
const { Game } = require("../src/program.js");
const { fabula, scratch } = require("./scratch.js");

/** @param {string} file */
const read = (file) => fs.readFileSync(path.join(__dirname, "..", file), "utf8");

test("each language has its grammar, its configuration and breakpoints", () => {
  const { languages, grammars, breakpoints } = JSON.parse(read("package.json")).contributes;
  assert.equal(languages.length, 5);
  for (const [at, language] of languages.entries()) {
    const grammar = JSON.parse(read(grammars[at].path));
    assert.equal(grammars[at].language, language.id);
    assert.equal(breakpoints[at]?.language, language.id === "fabula-play" ? undefined : language.id);
    assert.equal(grammar.scopeName, grammars[at].scopeName);
    assert.deepEqual(language.extensions, [`.${grammar.fileTypes[0]}`]);
    assert.ok(JSON.parse(read(language.configuration)).comments.lineComment);
  }
});

test("it starts the configured program as the adapter, and debugs the open file's game by default", async () => {
  /** @type {Record<string, any>} */
  const registered = {};
  /** @param {string} type @param {object} part */
  const register = (type, part) => Object.assign((registered[type] ??= {}), part);
  const editor = {
    debug: { registerDebugAdapterDescriptorFactory: register, registerDebugConfigurationProvider: register },
    programPath: () => "/opt/fabula",
    window: { activeTextEditor: { document: { uri: { path: "/game/a/b.play", fsPath: "/game/a/b.play" } } } },
    DebugAdapterExecutable: Array,
  };
  /** @type {{ exports?: any }} */
  const loaded = {};
  vm.compileFunction(read("src/debugger.js"), ["require", "module"])(() => editor, loaded);
  loaded.exports.registerDebugger({ subscriptions: [] }, { gameOf: () => ({ fsPath: "/game/a" }) });

  const workspaceFolder = { uri: { fsPath: "/game" } };
  const { createDebugAdapterDescriptor, resolveDebugConfiguration } = registered.fabula;
  assert.deepEqual(createDebugAdapterDescriptor({ workspaceFolder }), ["/opt/fabula", ["dap"], { cwd: "/game" }]);
  const { program, input } = await resolveDebugConfiguration(workspaceFolder, {});
  assert.deepEqual([program, input], ["/game/a", "/game/a/b.play"]);
  assert.equal(
    (await resolveDebugConfiguration(workspaceFolder, { type: "fabula", program: "a.fbc" })).program,
    "a.fbc",
  );
});

const cake = {
  "game.adv": `verbs Take, Use, Eat
item cake
var won = false
room hall { player ida object cake object dog }
script take on Take cake { hide(cake) inventoryAdd(cake) }
script eat on Eat cake if (has(cake)) { inventoryRemove(cake) }
script feed on Use cake dog if (has(cake)) { won = true }
ending fed when won
`,
  "good.play": "Take cake\nexpect has(cake)\n",
  "bad.play": "Take cake\nexpect won\n",
};

/** @param {import("node:test").TestContext} context @param {Record<string, string>} files */
function gameOf(context, files) {
  const stop = new AbortController();
  const game = new Game(fabula, scratch(files), stop.signal);
  context.after(() => {
    stop.abort();
    fs.rmSync(game.root, { recursive: true });
  });
  return game;
}

test("a play passes, or fails at its place", async (context) => {
  const game = gameOf(context, cake);
  assert.equal((await game.test(path.join(game.root, "good.play"))).passed, true);
  const file = path.join(game.root, "bad.play");
  const { passed, message, place } = await game.test(file);
  assert.deepEqual([passed, message, place], [false, "expected 'won', but it is false", { file, line: 2, column: 8 }]);
});

test("the fatal move and the chart's steps have their places", async (context) => {
  const game = gameOf(context, cake);
  const [{ kind, file, line, play }] = (await game.verify(600)).problems;
  assert.deepEqual([kind, file, line, play?.at(-1)], ["dead-end", path.join(game.root, "game.adv"), 6, "do Eat cake"]);
  assert.match(await game.chart(600), /^<svg[^]*xlink:title="[^"]*game.adv:7:16"[^]*Use cake dog/);
});

test("what keeps a game from running is the error", async (context) => {
  const game = gameOf(context, { "game.adv": "log(nothing)\n" });
  await assert.rejects(game.chart(600), /nothing/);
  await assert.rejects(new Game(path.join(game.root, "absent"), game.root).verify(1), /ENOENT/);
});
