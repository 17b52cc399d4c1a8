"use strict";

const vscode = require("vscode");

/** @param {vscode.ConfigurationScope} [scope] */
const programPath = (scope) => vscode.workspace.getConfiguration("fabula", scope).get("path", "fabula");

/** @param {vscode.Uri} game */
const searchSeconds = (game) => vscode.workspace.getConfiguration("fabula", game).get("searchSeconds", 20);

/** @param {vscode.Uri} file */
const verifiesOnSave = (file) => vscode.workspace.getConfiguration("fabula", file).get("verifyOnSave", true);

module.exports = { programPath, searchSeconds, verifiesOnSave };
