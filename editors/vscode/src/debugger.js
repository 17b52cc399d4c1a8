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

/**
 * What debugs the game of a script or a play, and plays the latter.
 * @param {import("./server.js").Server} server @param {vscode.Uri} file
 */
async function launchOf(server, file) {
  const program = (await server.gameOf(file)).fsPath;
  const input = file.path.endsWith(".play") ? file.fsPath : undefined;
  return { type: "fabula", request: "launch", name: "Debug the game", program, input };
}

/** @param {vscode.ExtensionContext} context @param {import("./server.js").Server} server */
function registerDebugger(context, server) {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("fabula", adapters),
    vscode.debug.registerDebugConfigurationProvider("fabula", {
      // Without a launch.json the configuration is empty.
      async resolveDebugConfiguration(_, configuration) {
        const file = vscode.window.activeTextEditor?.document.uri;
        return configuration.type || !file ? configuration : { ...configuration, ...(await launchOf(server, file)) };
      },
    }),
  );
}

module.exports = { launchOf, registerDebugger };
