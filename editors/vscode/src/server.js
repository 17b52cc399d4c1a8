"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { programPath } = require("./settings.js");

/** The language server, which also knows the game that a file belongs to. */
class Server {
  constructor() {
    const languages = ["adventure", "carl", "rea", "scriptarin", "play"].map((name) => `fabula-${name}`);
    this.executable = { command: programPath(), args: ["lsp"] };
    this.client = new LanguageClient("fabula", "Fabula", this.executable, {
      documentSelector: [
        ...["file", "untitled"].flatMap((scheme) => languages.map((language) => ({ scheme, language }))),
        { scheme: "file", pattern: "**/fabula.json" },
      ],
      initializationOptions: { hasGrammars: true, showsLibraries: true },
    });
  }

  /** @param {vscode.ExtensionContext} context */
  async start(context) {
    context.subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider("fabula-library", {
        provideTextDocumentContent: (uri) => this.ask("fabula/library", uri),
      }),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (!change.affectsConfiguration("fabula.path") || programPath() === this.executable.command) return;
        const reload = await vscode.window.showInformationMessage("Reload to use that program?", "Reload");
        if (reload) await vscode.commands.executeCommand("workbench.action.reloadWindow");
      }),
    );
    try {
      await this.client.start();
    } catch {
      const complaint = `'${this.executable.command} lsp' can't be started. Put fabula on PATH, or set its place.`;
      if (await vscode.window.showErrorMessage(complaint, "Open Settings"))
        await vscode.commands.executeCommand("workbench.action.openSettings", "fabula.path");
    }
  }

  async stop() {
    if (this.client.isRunning()) await this.client.stop();
  }

  /** @param {string} method @param {vscode.Uri} uri @returns {Promise<string>} */
  ask(method, uri) {
    return this.client.sendRequest(method, { textDocument: { uri: uri.toString() } });
  }

  /** The game's folder, or the file itself if it stands alone. @param {vscode.Uri} file */
  async gameOf(file) {
    if (file.scheme !== "file") throw new Error("Save the script first.");
    return vscode.Uri.parse(await this.ask("fabula/game", file));
  }
}

module.exports = { Server };
