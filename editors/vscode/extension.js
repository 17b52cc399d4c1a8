"use strict";

const vscode = require("vscode");

/** @type {vscode.DebugAdapterDescriptorFactory} */
const adapters = {
  createDebugAdapterDescriptor(session) {
    const folder = session.workspaceFolder;
    const program = vscode.workspace.getConfiguration("fabula", folder).get("path", "fabula");
    return new vscode.DebugAdapterExecutable(program, ["dap"], { cwd: folder?.uri.fsPath });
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
function activate(context) {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("fabula", adapters),
    vscode.debug.registerDebugConfigurationProvider("fabula", configurations),
  );
}

module.exports = { activate };
