"use strict";

const path = require("node:path");
const vscode = require("vscode");
const { locationOf } = require("./places.js");
const { Game } = require("./program.js");
const { programPath, searchSeconds } = require("./settings.js");

/** Shows what `verify` finds as diagnostics, and its verdict in the status bar. */
class Verifier {
  /** By game. @type {Map<string, { stop: AbortController, found: vscode.DiagnosticCollection }>} */
  games = new Map();
  status = vscode.window.createStatusBarItem();

  dispose() {
    for (const { stop, found } of this.games.values()) {
      stop.abort();
      found.dispose();
    }
    this.status.dispose();
  }

  /** A search that is under way for this game gives way. @param {vscode.Uri} root @param {vscode.Uri} script */
  async verify(root, script) {
    const earlier = this.games.get(root.fsPath);
    earlier?.stop.abort();
    const found = earlier?.found ?? vscode.languages.createDiagnosticCollection("fabula verify");
    const stop = new AbortController();
    this.games.set(root.fsPath, { stop, found });
    this.tell(root, "$(sync~spin) verifying");
    try {
      const game = new Game(programPath(root), root.fsPath, stop.signal);
      const { verdict, problems } = await game.verify(searchSeconds(root));
      const shown = await Promise.all(problems.map((problem) => diagnosticOf(problem, script)));
      if (stop.signal.aborted) return;
      found.clear();
      found.set(shown);
      this.tell(
        root,
        problems.length > 0 ? "$(error) can go wrong" : verdict === "ok" ? "$(verified) proved" : "no answer",
      );
    } catch (error) {
      if (stop.signal.aborted) return;
      found.clear();
      this.status.hide();
      throw error;
    }
  }

  /** @param {vscode.Uri} root @param {string} text */
  tell(root, text) {
    this.status.text = `${path.basename(root.fsPath)}: ${text}`;
    this.status.command = "workbench.actions.view.problems";
    this.status.show();
  }
}

/**
 * @param {import("./program.js").Problem} problem @param {vscode.Uri} script Takes a problem that has no place.
 * @returns {Promise<[vscode.Uri, vscode.Diagnostic[]]>}
 */
async function diagnosticOf({ kind, message, play = [], file, line = 1, column = 1 }, script) {
  const location = file ? await locationOf({ file, line, column }) : undefined;
  const text = play.length > 0 ? `${message}\nIt happens after:\n  ${play.join("\n  ")}` : message;
  const diagnostic = new vscode.Diagnostic(location?.range ?? new vscode.Range(0, 0, 0, 0), text);
  diagnostic.source = "fabula verify";
  diagnostic.code = kind;
  return [location?.uri ?? script, [diagnostic]];
}

module.exports = { Verifier };
