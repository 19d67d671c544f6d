// What the caller can choose, and the defaults.
import type { Stream } from "./stream.js";

export interface YearwormOptions {
  /** The URL of the game service's HTTP port. With several, a failed try goes to the next. */
  game: string | readonly string[];
  /** The same for the deck service. Default: `game`, which suits one proxy in front of both. */
  deck?: string | readonly string[];
  /**
   * Your app's key, from the operator. The secret key opens the app's matches, decks, groups and
   * people, so keep it on a server. A page gets the public key, which only creates matches and
   * lists decks.
   */
  appKey?: string;
  /** The operator's secret. Never put it in a page that others load. */
  adminToken?: string;
  /** How long one try at a call may take. Default: 10,000. */
  tryTimeoutMs?: number;
  /** How long after its first try a call may begin another. Default: 30,000. 0: no retries. */
  retryForMs?: number;
  /** How long a watch may be silent before it is opened again. Default: 40,000. */
  silenceMs?: number;
}

export interface CallOptions {
  /**
   * The call's credential, such as an access token. Default: the app key or the admin token,
   * whichever the call takes. A call that takes either gets the admin token, if there is one.
   */
  token?: string;
  /** Stops the call, which then fails with the signal's reason. A change may still be made. */
  signal?: AbortSignal;
  /** False: one try only, for a change that would do harm if it came late. */
  retry?: boolean;
  /** @internal A session's open streams. A watch enters its own, and a move may go on one. */
  streams?: Set<Stream>;
}

export interface WatchOptions extends CallOptions {
  /** Is told when the watch gets its connection, and when it loses it or fails to get it. */
  onConnection?: (connected: boolean) => void;
  /** Is told the access ids of the tokens whose connection has gone, whenever that list changes. */
  onPresence?: (awayAccessIds: number[]) => void;
}

export type TimeLimits = Required<
  Pick<YearwormOptions, "tryTimeoutMs" | "retryForMs" | "silenceMs">
>;

// JavaScript's timers fire at once when they are set for more than 24 days.
const LONGEST_TIMER_MS = 20 * 24 * 3600_000;

export function timeLimitsOf(options: YearwormOptions): TimeLimits {
  const limit = (name: keyof TimeLimits, usual: number, least: number) => {
    const ms = options[name] ?? usual;
    if (!(ms >= least)) throw new RangeError(`${name} must be at least ${least}, but is ${ms}.`);
    return Math.min(Math.round(ms), LONGEST_TIMER_MS);
  };
  return {
    tryTimeoutMs: limit("tryTimeoutMs", 10_000, 1),
    retryForMs: limit("retryForMs", 30_000, 0),
    silenceMs: limit("silenceMs", 40_000, 1),
  };
}
