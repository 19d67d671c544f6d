// The two services, and how to call them so that a retry is safe.
import { type CallOptions, Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { DeckService } from "./gen/yearworm/deck/v1/deck_service_pb.ts";
import { GameService } from "./gen/yearworm/game/v1/game_service_pb.ts";

const transport = createGrpcWebTransport({
  baseUrl: import.meta.env.VITE_API_URL ?? location.origin,
});
export const game = createClient(GameService, transport);
export const deck = createClient(DeckService, transport);

export const bearer = (token: string): HeadersInit =>
  token ? { authorization: `Bearer ${token}` } : {};

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Whether the server said no, as opposed to "not now" or nothing at all. */
export function isRefusal(error: unknown): boolean {
  const { code, metadata } = ConnectError.from(error);
  return code !== Code.Unavailable && metadata.has("yearworm-reason");
}

export const explain = (error: unknown): string =>
  ConnectError.from(error).metadata.has("yearworm-reason")
    ? ConnectError.from(error).rawMessage
    : "The server cannot be reached.";

// crypto.randomUUID needs https, which a party's network seldom has.
const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/** Makes a call, and repeats it with the same request id for up to 30 seconds of failures. */
export async function send<T>(
  token: string,
  call: (options: CallOptions, requestId: string) => Promise<T>,
): Promise<T> {
  const requestId = randomId();
  const giveUp = Date.now() + 30_000;
  for (let delayMs = 100; ; delayMs = Math.min(2 * delayMs, 2000)) {
    try {
      return await call({ headers: bearer(token), timeoutMs: 10_000 }, requestId);
    } catch (error) {
      if (isRefusal(error) || Date.now() > giveUp) throw error;
      await pause(delayMs);
    }
  }
}
