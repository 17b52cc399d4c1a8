"use strict";

const vscode = require("vscode");
const { programPath } = require("./settings.js");

/** @type {vscode.DebugAdapterDescriptorFactory} */
const adapters = {
  createDebugAdapterDescriptor(session) {
    const folder = session.workspaceFolder;
    return new vscode.DebugAdapterExecutable(programPath(folder), ["dap"], { cwd: folder?.uri.fsPath });
  },
};

/** @type {vscode.DebugConfigurationProvider} */
const configurations = {
  // Without a launch.json the configuration is empty: debug the open folder, or else the open file.
  resolveDebugConfiguration(folder, configuration) {
    if (configuration.type) return configuration;
    const program = folder ? "${workspaceFolder}" : "${file}";
    return { ...configuration, type: "fabula", request: "launch", name: "Debug the game", program };
  },
};

/** @param {vscode.ExtensionContext} context */
function registerDebugger(context) {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("fabula", adapters),
    vscode.debug.registerDebugConfigurationProvider("fabula", configurations),
  );
}

module.exports = { registerDebugger };
