"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const vm = require("node:vm");

/** @param {string} file */
const read = (file) => fs.readFileSync(path.join(__dirname, "..", file), "utf8");

test("each language has its grammar, its configuration and breakpoints", () => {
  const { languages, grammars, breakpoints } = JSON.parse(read("package.json")).contributes;
  assert.equal(languages.length, 4);
  for (const [at, language] of languages.entries()) {
    const grammar = JSON.parse(read(grammars[at].path));
    assert.deepEqual([grammars[at].language, breakpoints[at].language], [language.id, language.id]);
    assert.equal(grammar.scopeName, grammars[at].scopeName);
    assert.deepEqual(language.extensions, [`.${grammar.fileTypes[0]}`]);
    assert.ok(JSON.parse(read(language.configuration)).comments.lineComment);
  }
});

test("it starts the configured program as the adapter, and debugs the folder by default", () => {
  /** @type {Record<string, any>} */
  const registered = {};
  /** @param {string} type @param {object} part */
  const register = (type, part) => Object.assign((registered[type] ??= {}), part);
  const editor = {
    debug: { registerDebugAdapterDescriptorFactory: register, registerDebugConfigurationProvider: register },
    workspace: { getConfiguration: () => new Map([["path", "/opt/fabula"]]) },
    DebugAdapterExecutable: Array,
  };
  /** @type {{ exports?: any }} */
  const loaded = {};
  vm.compileFunction(read("extension.js"), ["require", "module"])(() => editor, loaded);
  loaded.exports.activate({ subscriptions: [] });

  const workspaceFolder = { uri: { fsPath: "/game" } };
  const { createDebugAdapterDescriptor, resolveDebugConfiguration } = registered.fabula;
  assert.deepEqual(createDebugAdapterDescriptor({ workspaceFolder }), ["/opt/fabula", ["dap"], { cwd: "/game" }]);
  assert.equal(resolveDebugConfiguration(workspaceFolder, {}).program, "${workspaceFolder}");
  assert.equal(resolveDebugConfiguration(workspaceFolder, { type: "fabula", program: "a.fbc" }).program, "a.fbc");
});
