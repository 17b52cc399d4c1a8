"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const ts = require("typescript");

const fabula = process.env.FABULA ?? "fabula";

/** A new folder with these files. @param {Record<string, string>} files */
function scratch(files) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "fabula-editor-")));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

/**
 * Has TypeScript hold messages to a protocol's own declarations.
 * @param {string} head What imports those as `P`. @param {[string, unknown][]} messages Each after its type.
 */
function checkTypes(head, messages) {
  assert.ok(messages.length > 100);
  const name = path.join(__dirname, "heard.ts");
  const distinct = new Set(messages.map(([type, message]) => `${type} = ${JSON.stringify(message)};`));
  const text = [head, ...[...distinct].map((line, at) => `const m${at}: ${line}`)].join("\n");
  const options = { strict: true, skipLibCheck: true, types: [], lib: ["lib.es2022.d.ts"] };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => (file === name ? text : ts.sys.readFile(file));
  assert.equal(ts.formatDiagnostics(ts.getPreEmitDiagnostics(ts.createProgram([name], options, host)), host), "");
}

module.exports = { checkTypes, fabula, scratch };
