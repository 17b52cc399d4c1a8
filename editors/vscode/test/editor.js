"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const { fabula, scratch } = require("./scratch.js");

/**
 * Every message that an adapter has sent, after the name of the protocol's type for it.
 * @type {[string, object][]}
 */
const heard = [];

/** @param {string} word */
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** A client of `fabula dap`, with a game in a scratch folder. */
class Editor extends DebugClient {
  output = "";

  /** @param {string} folder */
  constructor(folder) {
    super(fabula, "dap", "fabula", { cwd: folder }, true);
    this.folder = folder;
    this.defaultTimeout = 120_000;
    this.on("output", (event) => (this.output += event.body.output));
  }

  /** @param {import("node:test").TestContext} context @param {Record<string, string>} files */
  static async open(context, files) {
    const editor = new Editor(scratch(files));
    await editor.start();
    context.after(async () => {
      await editor.stop();
      fs.rmSync(editor.folder, { recursive: true });
    });
    return editor;
  }

  /** @param {string} name */
  file(name) {
    return path.join(this.folder, name);
  }

  /** @param {string} type @param {any} event */
  emit(type, event) {
    heard.push([`P.${capitalised(type)}Event`, event]);
    return super.emit(type, event);
  }

  /** @param {string} command @param {object} [details] @returns {Promise<any>} */
  async send(command, details) {
    const response = await super.send(command, details);
    heard.push([`P.${capitalised(command)}Response`, response]);
    return response;
  }

  /** Launches the folder, and is ready for breakpoints. @param {object} [details] */
  async begin(details) {
    await Promise.all([this.waitForEvent("initialized"), this.launch({ program: this.folder, ...details })]);
  }

  /** @param {string} name @param {import("@vscode/debugprotocol").DebugProtocol.SourceBreakpoint[]} breakpoints */
  async breakAt(name, ...breakpoints) {
    return (await this.setBreakpointsRequest({ source: { path: this.file(name) }, breakpoints })).body.breakpoints;
  }

  /**
   * Sends a request that runs the game, and gives the stop as "reason file:line".
   * @param {string} command @param {object} [details]
   */
  async go(command, details = { threadId: 1 }) {
    const [stopped] = await Promise.all([this.waitForEvent("stopped"), this.send(command, details)]);
    const [top] = await this.frames();
    return stopped.body.reason + (top.source ? ` ${top.source.name}:${top.line}` : "");
  }

  async frames(threadId = 1) {
    return (await this.stackTraceRequest({ threadId })).body.stackFrames;
  }

  /** @param {string} expression */
  async valueIn(expression, depth = 0) {
    const frameId = (await this.frames())[depth].id;
    return (await this.evaluateRequest({ expression, frameId, context: "watch" })).body.result;
  }

  /** The id of the thread whose name starts so. @param {string} name */
  async thread(name) {
    return (
      (await this.threadsRequest()).body.threads.find((each) => each.name.startsWith(name))?.id ?? assert.fail(name)
    );
  }

  /** @param {number} variablesReference @param {object} [page] */
  async values(variablesReference, page) {
    const { variables } = (await this.variablesRequest({ variablesReference, ...page })).body;
    return Object.fromEntries(variables.map((row) => [row.name, row.value]));
  }

  /** A scope of the innermost frame, or a variable within one. @param {string} scope @param {string[]} names */
  async unfold(scope, ...names) {
    return this.unfoldIn((await this.frames())[0].id, scope, ...names);
  }

  /** @param {number} frameId @param {string} scope @param {string[]} names */
  async unfoldIn(frameId, scope, ...names) {
    const { scopes } = (await this.scopesRequest({ frameId })).body;
    /** @type {{ name: string, variablesReference: number, value?: string, evaluateName?: string }[]} */
    let rows = scopes;
    let variablesReference = 0;
    for (const name of [scope, ...names]) {
      const row = rows.find((each) => each.name === name);
      assert.ok(row, `there is no ${name}`);
      variablesReference = row.variablesReference;
      rows = (await this.variablesRequest({ variablesReference })).body.variables;
    }
    return { variablesReference, rows, values: Object.fromEntries(rows.map((row) => [row.name, row.value])) };
  }
}

module.exports = { Editor, fabula, heard };
