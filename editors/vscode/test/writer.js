"use strict";

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const lsp = require("vscode-languageserver-protocol/node");
const { fabula, scratch } = require("./scratch.js");

/** Marks the cursor in a text. */
const CURSOR = "‸";

/** The protocol's type for each result. @type {Record<string, string>} */
const RESULTS = {
  initialize: "P.InitializeResult",
  "textDocument/completion": "P.CompletionList",
  "textDocument/hover": "P.Hover",
  "textDocument/signatureHelp": "P.SignatureHelp",
  "textDocument/definition": "P.Location[]",
  "textDocument/references": "P.Location[]",
  "textDocument/documentHighlight": "P.DocumentHighlight[]",
  "textDocument/documentSymbol": "P.DocumentSymbol[] | P.SymbolInformation[]",
  "textDocument/foldingRange": "P.FoldingRange[]",
  "textDocument/semanticTokens/full": "P.SemanticTokens",
  "textDocument/codeAction": "P.CodeAction[]",
  "textDocument/prepareRename": "P.PrepareRenameResult",
  "textDocument/rename": "P.WorkspaceEdit",
  "textDocument/formatting": "P.TextEdit[]",
  "workspace/symbol": "P.SymbolInformation[]",
};

/** Every result and diagnostic that a server has sent, after its type. @type {[string, unknown][]} */
const heard = [];

/** In UTF-16 units, which JavaScript counts. @param {string} text @param {number} offset */
function positionOf(text, offset) {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length - 1, character: lines[lines.length - 1].length };
}

/** @param {string} text @param {lsp.Position} position */
const offsetOf = (text, { line, character }) =>
  text.split("\n", line).reduce((sum, each) => sum + each.length + 1, character);

/** @param {string} text @param {lsp.TextEdit[]} edits */
const edited = (text, edits) =>
  edits
    .map(({ range, newText }) => ({ from: offsetOf(text, range.start), to: offsetOf(text, range.end), newText }))
    .sort((a, b) => b.from - a.from)
    .reduce((rest, { from, to, newText }) => rest.slice(0, from) + newText + rest.slice(to), text);

/** A client of `fabula lsp`, with a scratch folder as its workspace. */
class Writer {
  /** The open files. @type {Map<string, string>} */
  texts = new Map();
  /** @type {Map<string, lsp.Diagnostic[]>} */
  diagnostics = new Map();
  /** @type {string[]} */
  notices = [];
  /** @type {any} */
  capabilities;
  version = 0;

  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    this.server = spawn(fabula, ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
    this.exited = once(this.server, "exit");
    this.connection = lsp.createMessageConnection(this.server.stdout, this.server.stdin);
    this.connection.onClose(() => this.connection.dispose());
    this.connection.onNotification("textDocument/publishDiagnostics", (published) => {
      heard.push(["P.PublishDiagnosticsParams", published]);
      this.diagnostics.set(this.nameOf(published.uri), published.diagnostics);
    });
    this.connection.onNotification("window/showMessage", ({ message }) => void this.notices.push(message));
    this.connection.listen();
  }

  /** @param {import("node:test").TestContext} context @param {Record<string, string>} files @param {object} [settings] */
  static async open(context, files, settings) {
    const writer = new Writer(scratch(files));
    context.after(async () => {
      await writer.connection.sendRequest("shutdown");
      await writer.connection.sendNotification("exit");
      assert.deepEqual(await writer.exited, [0, null]);
      fs.rmSync(writer.folder, { recursive: true });
    });
    const first = { processId: null, rootUri: writer.uri(""), capabilities: {}, ...settings };
    writer.capabilities = (await writer.request("initialize", first)).capabilities;
    await writer.connection.sendNotification("initialized", {});
    return writer;
  }

  /** @param {string} name */
  uri(name) {
    return name.includes(":") ? name : pathToFileURL(path.join(this.folder, name)).href;
  }

  /** @param {string} uri */
  nameOf(uri) {
    return uri.startsWith("file:") ? path.relative(this.folder, fileURLToPath(uri)) : uri;
  }

  /** @param {string} name */
  read(name) {
    return this.texts.get(name) ?? fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  /** @param {string} method @param {object} parameters @returns {Promise<any>} */
  async request(method, parameters) {
    const result = await this.connection.sendRequest(method, parameters);
    if (result !== null && RESULTS[method]) heard.push([RESULTS[method], result]);
    return result;
  }

  /** @param {string} method @param {string} name @param {object} [more] */
  ask(method, name, more) {
    return this.request(`textDocument/${method}`, { textDocument: { uri: this.uri(name) }, ...more });
  }

  /** Opens the file, or sends the part of it that differs. @param {string} name */
  type(name, text = this.read(name), languageId = "") {
    const old = this.texts.get(name);
    const textDocument = { uri: this.uri(name), version: ++this.version };
    this.texts.set(name, text);
    if (old === undefined)
      return this.connection.sendNotification("textDocument/didOpen", {
        textDocument: { ...textDocument, languageId, text },
      });
    let same = 0;
    for (const letter of old) {
      if (!text.startsWith(letter, same)) break;
      same += letter.length;
    }
    if (old[same - 1] === "\r") same--;
    const range = { start: positionOf(old, same), end: positionOf(old, old.length) };
    return this.connection.sendNotification("textDocument/didChange", {
      textDocument,
      contentChanges: [{ range, text: text.slice(same) }],
    });
  }

  /** @param {string} name */
  close(name) {
    this.texts.delete(name);
    return this.connection.sendNotification("textDocument/didClose", { textDocument: { uri: this.uri(name) } });
  }

  /** Asks at the cursor in a piece of the file. @param {string} method @param {string} name @param {string} piece @param {object} [more] */
  async askAt(method, name, piece, more) {
    if (!this.texts.has(name)) await this.type(name);
    const start = this.read(name).indexOf(piece.replace(CURSOR, ""));
    assert.ok(start >= 0 && piece.includes(CURSOR), `${name} lacks ${piece}`);
    return this.ask(method, name, { position: positionOf(this.read(name), start + piece.indexOf(CURSOR)), ...more });
  }

  /** Gives the file this text, and asks at its cursor. @param {string} method @param {string} name @param {string} text */
  async askTyping(method, name, text) {
    await this.type(name, text.replace(CURSOR, ""));
    return this.ask(method, name, { position: positionOf(text, text.indexOf(CURSOR)) });
  }

  /** Each of a file's diagnostics as "line:character code", once all edits have been analysed. @param {string} name */
  async problems(name) {
    // Diagnostics follow the first answer that an analysis gives, and so come before the second.
    for (const query of ["", ""]) await this.connection.sendRequest("workspace/symbol", { query });
    return (this.diagnostics.get(name) ?? []).map(
      ({ range, code }) => `${range.start.line}:${range.start.character} ${code}`,
    );
  }

  /** As "file:line". @param {lsp.Location[]} locations */
  places(locations) {
    return locations.map(({ uri, range }) => `${this.nameOf(uri)}:${range.start.line + 1}`).sort();
  }

  /** Makes the changes, and saves them. @param {any} edit A WorkspaceEdit. */
  async apply({ changes = {}, documentChanges = [] }) {
    for (const { kind, uri, textDocument, edits } of documentChanges) {
      if (kind === "create") fs.writeFileSync(fileURLToPath(uri), "", { flag: "wx" });
      else changes[textDocument.uri] = edits;
    }
    for (const [uri, edits] of Object.entries(changes)) {
      const text = edited(this.read(this.nameOf(uri)), edits);
      fs.writeFileSync(fileURLToPath(uri), text);
      await this.type(this.nameOf(uri), text);
    }
  }
}

module.exports = { CURSOR, Writer, edited, heard, offsetOf, positionOf };
