"use strict";

const vscode = require("vscode");
const { registerDebugger } = require("./debugger.js");
const { Panels } = require("./panels.js");
const { Server } = require("./server.js");
const { verifiesOnSave } = require("./settings.js");
const { registerTests } = require("./tests.js");
const { Verifier } = require("./verifier.js");

/** @type {Server | undefined} */
let running;

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const server = (running = new Server());
  const verifier = new Verifier();
  const panels = new Panels();

  /** The program reads the disk, so edits are saved first. @param {string} name @param {(root: vscode.Uri, file: vscode.Uri) => Promise<void>} act */
  const command = (name, act) =>
    vscode.commands.registerCommand(name, async (file = vscode.window.activeTextEditor?.document.uri) => {
      if (!file) throw new Error("Open a script of the game first.");
      const root = await server.gameOf(file);
      const edited = vscode.workspace.textDocuments.filter(
        (each) => each.isDirty && each.uri.path.startsWith(root.path),
      );
      await Promise.all(edited.map((each) => each.save()));
      await act(root, file);
    });

  context.subscriptions.push(
    verifier,
    panels,
    command("fabula.preview", (root) => panels.showGame(root)),
    command("fabula.chart", (root) => panels.showChart(root)),
    command("fabula.verify", (root, file) => verifier.verify(root, file)),
    vscode.workspace.onDidSaveTextDocument(async ({ languageId, uri }) => {
      if (!languageId.startsWith("fabula-") || languageId === "fabula-play") return;
      const root = await server.gameOf(uri);
      // What keeps a game from being verified, the language server has shown.
      await Promise.allSettled([panels.redrawChart(root), verifiesOnSave(uri) && verifier.verify(root, uri)]);
    }),
  );
  registerDebugger(context, server);
  registerTests(context, server);
  server.start(context);
}

const deactivate = () => running?.stop();

module.exports = { activate, deactivate };
