import type { Module, Runtime } from "@fabula/runtime";

import type { Art } from "./art.js";

/** What `fabula export` and `fabula preview` put in the page. */
export interface Bundle {
  id: string;
  title: string;
  language: string;
  languages: string[];
  /** Base64 of gzip. */
  module: string;
  art: Art;
  /** The URL of each file that the art names. */
  files: Record<string, string>;
  /** For each language, the URL of each line's recording. */
  voices: Record<string, Record<string, string>>;
}

/** A preview sends this in place of a game that doesn't compile. */
export interface Errors {
  errors: string;
}

export interface Game extends Omit<Bundle, "module"> {
  module: Module;
  /** Tells one export's code from another's. */
  build: string;
}

export async function openGame(runtime: Runtime, bundle: Bundle): Promise<Game> {
  const bytes = new Uint8Array(await gunzip(fromBase64(bundle.module)));
  const hash = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return { ...bundle, module: runtime.module(bytes), build: (hash >>> 0).toString(16) };
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}

/** As cli/web/page.cpp writes it. */
export function fromBase91(text: string): Uint8Array<ArrayBuffer> {
  const digit = (at: number) => {
    const code = text.charCodeAt(at);
    return code - 33 - Number(code > 34) - Number(code > 60) - Number(code > 92);
  };
  const bytes = new Uint8Array(text.length);
  let [size, pending, count] = [0, 0, 0];
  for (let at = 0; at < text.length; at += 2) {
    pending |= (digit(at) + 91 * digit(at + 1)) << count;
    for (count += 13; count >= 8; count -= 8, pending >>= 8) bytes[size++] = pending & 255;
  }
  return bytes.slice(0, bytes.lastIndexOf(1, size - 1));
}

export function toBase64(bytes: Uint8Array): string {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += 8192) chunks.push(String.fromCharCode(...bytes.subarray(at, at + 8192)));
  return btoa(chunks.join(""));
}

export function gunzip(bytes: Uint8Array<ArrayBuffer>): Promise<ArrayBuffer> {
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
