"use strict";

// The chart and the game's page, each in a panel beside the script.

const { randomUUID } = require("node:crypto");
const path = require("node:path");
const vscode = require("vscode");
const { locationOf } = require("./places.js");
const { Game } = require("./program.js");
const { programPath, searchSeconds } = require("./settings.js");

/** @param {string} text */
const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** @param {string} policy @param {string} style @param {string} body */
const page = (policy, style, body) =>
  `<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; ${policy}">
<style>${style}</style>${body}`;

/** @param {string} svg */
function chartPage(svg) {
  const nonce = randomUUID();
  const script = `const editor = acquireVsCodeApi();
addEventListener("click", ({ target }) => editor.postMessage(target.closest("a")?.getAttribute("xlink:title")));`;
  const style = "svg { max-width: 100%; height: auto; margin-top: 1em } a { cursor: pointer }";
  return page(`script-src 'nonce-${nonce}'`, style, `${svg}<script nonce="${nonce}">${script}</script>`);
}

/** @param {string | undefined} title A step's, which is its place. */
async function goToStep(title) {
  const [, file, line, column] = /^(.+):(\d+):(\d+)$/.exec(title ?? "") ?? [];
  const location = file && (await locationOf({ file, line: +line, column: +column }));
  if (!location) return;
  await vscode.window.showTextDocument(location.uri, { selection: location.range, viewColumn: vscode.ViewColumn.One });
}

class Panels {
  /** By kind and game. @type {Map<string, { panel: vscode.WebviewPanel, stop: AbortController }>} */
  open = new Map();

  dispose() {
    for (const { panel } of [...this.open.values()]) panel.dispose();
  }

  /** False if it was open already. @param {string} kind @param {vscode.Uri} root */
  show(kind, root) {
    const key = kind + root.fsPath;
    const known = this.open.get(key);
    known?.panel.reveal();
    if (known) return false;
    const panel = vscode.window.createWebviewPanel(
      `fabula.${kind}`,
      `${kind}: ${path.basename(root.fsPath)}`,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] },
    );
    this.open.set(key, { panel, stop: new AbortController() });
    panel.webview.onDidReceiveMessage(goToStep);
    panel.onDidDispose(() => {
      this.open.get(key)?.stop.abort();
      this.open.delete(key);
    });
    return true;
  }

  /**
   * Fills the panel, if it is open, in place of whatever is on its way there.
   * @param {string} kind @param {vscode.Uri} root @param {(game: Game) => Promise<string>} makePage
   */
  async fill(kind, root, makePage) {
    const shown = this.open.get(kind + root.fsPath);
    if (!shown) return;
    shown.stop.abort();
    const { signal } = (shown.stop = new AbortController());
    const html = await makePage(new Game(programPath(root), root.fsPath, signal)).catch((error) =>
      page("", "pre { white-space: pre-wrap }", `<pre>${escaped(error.message)}</pre>`),
    );
    if (!signal.aborted) shown.panel.webview.html = html;
  }

  /** @param {vscode.Uri} root */
  showChart(root) {
    this.show("Chart", root);
    return this.redrawChart(root);
  }

  /** @param {vscode.Uri} root */
  redrawChart(root) {
    return this.fill("Chart", root, async (game) => chartPage(await game.chart(searchSeconds(root))));
  }

  /** The program itself carries each saved edit into the page. @param {vscode.Uri} root */
  async showGame(root) {
    if (!this.show("Game", root)) return;
    await this.fill("Game", root, async (game) => {
      const address = await vscode.env.asExternalUri(vscode.Uri.parse(await game.preview()));
      const style = "html, body, iframe { display: block; width: 100%; height: 100%; padding: 0; border: 0 }";
      const frame = `<iframe title="The game" allow="autoplay" src="${escaped(address.toString(true))}"></iframe>`;
      return page(`frame-src ${address.scheme}://${address.authority}`, style, frame);
    });
  }
}

module.exports = { Panels };
