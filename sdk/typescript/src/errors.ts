// The two ways in which a call fails.
import type { Code } from "@connectrpc/connect";
import type { Reason } from "./reasons.js";

/** The server said no, and nothing was changed. `message` can be shown to the player. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    /** The gRPC status code. Go by it if you don't know the reason. */
    readonly code: Code,
    /** Names the cause, such as "NOT_YOUR_TURN". It stays the same from release to release. */
    readonly reason: Reason,
    message: string,
    /** How long to wait before trying again. Undefined where waiting does not help. */
    readonly retryDelayMs?: number,
    /** The names and numbers in `message`, for an app that words it itself. */
    readonly parameters: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}

/**
 * No server gave a definite answer in time, so a change may or may not have been made.
 * `cause` is the last failure. `message` can be shown to the player.
 */
export class NoAnswer extends Error {
  override readonly name = "NoAnswer";

  constructor(cause: unknown) {
    super(cause instanceof Refusal ? cause.message : "The server cannot be reached.");
    this.cause = cause;
  }
}
