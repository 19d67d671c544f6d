// Which refusals are worth another try, and how long to wait before it.
import { Code } from "@connectrpc/connect";
import { reasonOf, stopIfAborted } from "./aborting.js";
import type { Refusal } from "./errors.js";

/** Whether the server said "not now", so that the same request may succeed later or elsewhere. */
export const isTransient = ({ code }: Refusal) =>
  code === Code.Unavailable || code === Code.ResourceExhausted;

/**
 * The wait after `failures` failures in a row: at least what the server asked for. It is partly
 * random, so that the clients of a replica that died don't all come back at the same moment.
 */
export function backoffMs(failures: number, refusal?: Refusal): number {
  const longest = Math.min(50 * 2 ** failures, 2000);
  return (refusal?.retryDelayMs ?? 0) + (longest * (1 + Math.random())) / 2;
}

/** Waits, or fails with the signal's reason. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    stopIfAborted(signal);
    const stop = () => {
      clearTimeout(timer);
      reject(reasonOf(signal));
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, ms);
    signal?.addEventListener("abort", stop, { once: true });
  });
}
