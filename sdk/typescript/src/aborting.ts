// AbortSignal's own `reason` and `throwIfAborted` are missing in older TVs and in React Native.

/** Why `signal` was aborted. */
export const reasonOf = (signal?: AbortSignal): unknown =>
  signal?.reason ?? Object.assign(new Error("The call was aborted."), { name: "AbortError" });

export function stopIfAborted(signal?: AbortSignal): void {
  if (signal?.aborted) throw reasonOf(signal);
}
