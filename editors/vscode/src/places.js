"use strict";

const vscode = require("vscode");

/**
 * From the place to the end of its line's code.
 * @param {import("./program.js").Place} place
 * @returns {Promise<vscode.Location | undefined>} Nothing for a file that can't be opened, such as a library's.
 */
async function locationOf({ file, line, column }) {
  const document = await Promise.resolve(vscode.workspace.openTextDocument(file)).catch(() => undefined);
  if (!document || line > document.lineCount) return undefined;
  const { text } = document.lineAt(line - 1);
  const start = [...text].slice(0, column - 1).join("").length;
  return new vscode.Location(document.uri, new vscode.Range(line - 1, start, line - 1, text.trimEnd().length));
}

module.exports = { locationOf };
