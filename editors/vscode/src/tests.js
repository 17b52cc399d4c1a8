"use strict";

const vscode = require("vscode");
const { launchOf } = require("./debugger.js");
const { locationOf } = require("./places.js");
const { Game } = require("./program.js");
const { programPath } = require("./settings.js");

/** Shows each play file as a test. @param {vscode.ExtensionContext} context @param {import("./server.js").Server} server */
function registerTests(context, server) {
  const controller = vscode.tests.createTestController("fabula", "Fabula");
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.play");
  context.subscriptions.push(controller, watcher);

  /** @param {vscode.Uri} uri */
  const add = (uri) => {
    const item = controller.createTestItem(uri.toString(), vscode.workspace.asRelativePath(uri), uri);
    item.range = new vscode.Range(0, 0, 0, 0);
    controller.items.add(item);
  };
  watcher.onDidCreate(add);
  watcher.onDidDelete((uri) => controller.items.delete(uri.toString()));
  vscode.workspace.findFiles("**/*.play", "**/{node_modules,.*}/**").then((uris) => uris.forEach(add));

  /** @param {vscode.TestRunRequest} request */
  const chosen = ({ include, exclude }) =>
    (include ?? [...controller.items].map(([, item]) => item)).filter((item) => !exclude?.includes(item));

  /** @param {vscode.TestRun} run @param {vscode.TestItem} item @param {AbortSignal} signal */
  const play = async (run, item, signal) => {
    const file = vscode.Uri.parse(item.id);
    const root = await server.gameOf(file);
    const began = Date.now();
    const { passed, output, message, place } = await new Game(programPath(root), root.fsPath, signal).test(file.fsPath);
    run.appendOutput(output.replaceAll("\n", "\r\n"), undefined, item);
    if (passed) return run.passed(item, Date.now() - began);
    const failure = new vscode.TestMessage(message);
    failure.location = place && (await locationOf(place));
    run.failed(item, failure, Date.now() - began);
  };

  controller.createRunProfile("Play", vscode.TestRunProfileKind.Run, async (request, token) => {
    const run = controller.createTestRun(request);
    const stop = new AbortController();
    token.onCancellationRequested(() => stop.abort());
    for (const item of chosen(request)) {
      if (stop.signal.aborted) break;
      run.started(item);
      await play(run, item, stop.signal).catch((error) =>
        stop.signal.aborted ? run.skipped(item) : run.errored(item, new vscode.TestMessage(error.message)),
      );
    }
    run.end();
  });

  controller.createRunProfile("Debug", vscode.TestRunProfileKind.Debug, async (request) => {
    const [item] = chosen(request);
    const file = vscode.Uri.parse(item.id);
    await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), await launchOf(server, file));
  });
}

module.exports = { registerTests };
