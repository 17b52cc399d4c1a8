/** In the order of `FabulaStatus`, after `FABULA_OK`. */
const statuses = ["quit", "failed", "refused", "misuse", "bad-data", "no-memory", "paused", "aborted"] as const;

/** After `quit` and `failed` the game can still be read, and a load goes on. `aborted` is a `call` that failed under `onError`. */
export type Status = (typeof statuses)[number];

/** Why a call didn't succeed. For a failed script, the message has its place and stack. */
export class FabulaError extends Error {
  override readonly name = "FabulaError";

  constructor(
    readonly status: Status,
    message: string,
  ) {
    super(message);
  }
}

export function check(status: number, reason: () => string): void {
  if (status !== 0) throw new FabulaError(statuses[status - 1] ?? "failed", reason());
}
