"use strict";

// The commands of the fabula program that the extension runs. Nothing here knows of VS Code.

const { execFile, spawn } = require("node:child_process");
const path = require("node:path");

/**
 * Lines and columns start at 1, and columns count code points.
 * @typedef {{ file: string, line: number, column: number }} Place
 * @typedef {{ kind: string, message: string, play?: string[] } & Partial<Place>} Problem
 */

/** One game, given by an absolute path. */
class Game {
  /** @param {string} program @param {string} root @param {AbortSignal} [signal] */
  constructor(program, root, signal) {
    this.program = program;
    this.root = root;
    this.signal = signal;
  }

  /**
   * Any status is a result; it rejects if the program can't be started, or is stopped.
   * @param {string} command @param {string[]} more
   * @returns {Promise<{ status: number, out: string, err: string }>}
   */
  run(command, ...more) {
    const options = { signal: this.signal, maxBuffer: Infinity, cwd: path.dirname(this.root) };
    return new Promise((resolve, reject) => {
      execFile(this.program, [command, this.root, ...more], options, (error, out, err) => {
        const status = error ? error.code : 0;
        return typeof status === "number" ? resolve({ status, out, err }) : reject(error);
      });
    });
  }

  /** @param {string} play @returns {Promise<{ passed: boolean, output: string, message: string, place?: Place }>} */
  async test(play) {
    const { status, out, err } = await this.run("test", play);
    const output = out + err;
    const [, file, line, column, message = output] = /^(.+?):(\d+):(\d+): error: (.*)$/m.exec(output) ?? [];
    return { passed: status === 0, output, message, place: file ? { file, line: +line, column: +column } : undefined };
  }

  /** @param {number} seconds @returns {Promise<{ verdict: string, problems: Problem[] }>} */
  async verify(seconds) {
    const { out, err } = await this.run("verify", "--format", "json", "--timeout", `${seconds}s`);
    if (!out) throw new Error(err.trim());
    return JSON.parse(out);
  }

  /** As SVG, in which a step's title is its place. Graphviz need not be installed. @param {number} seconds */
  async chart(seconds) {
    const { out, err } = await this.run("chart", "--format", "dot", "--timeout", `${seconds}s`);
    if (!out) throw new Error(err.trim());
    const { instance } = await import("@viz-js/viz");
    const svg = (await instance()).renderString(out, { format: "svg" });
    return svg.slice(svg.indexOf("<svg"));
  }

  /** Serves the game's page until the signal aborts, and gives its address. @returns {Promise<string>} */
  preview() {
    const server = spawn(this.program, ["preview", this.root, "--port", "0"], { signal: this.signal });
    let out = "";
    let err = "";
    return new Promise((resolve, reject) => {
      server.stderr.on("data", (text) => (err = (err + text).slice(-2000)));
      server.stdout.on("data", (text) => {
        const address = /(http:\S+)\s/.exec((out += text));
        if (address) resolve(address[1]);
      });
      server.on("error", reject);
      server.on("close", () => reject(new Error(err.trim())));
    });
  }
}

module.exports = { Game };
