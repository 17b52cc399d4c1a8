import type { Game } from "../game/bundle.js";

/** Names a file after its game. */
export function fileName(game: Game, extension: string): string {
  return `${
    game.title
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join("-") ?? "game"
  }.${extension}`;
}

export function download(name: string, contents: BlobPart): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  link.click();
  // The player may be asked where to put it before it is read.
  setTimeout(() => URL.revokeObjectURL(link.href), 10 * 60_000);
}
