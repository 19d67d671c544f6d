// Checks what a webhook receives, as https://www.standardwebhooks.com describes.
import { fromJsonString } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { type AppEvent, AppEventSchema } from "./gen/yearworm/game/v1/app_event_pb.js";

const TOLERANCE_SECONDS = 300;

/** The request is not from the server, or is an old one sent again. Answer it with 400. */
export class BadDelivery extends Error {
  override readonly name = "BadDelivery";
}

/**
 * The event in a request to your webhook. `body` is as it came, and not parsed. `headers` are
 * those of fetch or of Node.js. Fails with `BadDelivery`.
 */
export async function verifyWebhook(
  signingSecret: string,
  headers: Headers | Record<string, string | string[] | undefined>,
  body: string | Uint8Array,
): Promise<AppEvent> {
  const header = (name: string) =>
    `${(headers instanceof Headers ? headers.get(name) : headers[name]) ?? ""}`;
  const text = typeof body === "string" ? body : new TextDecoder().decode(body);
  const time = header("webhook-timestamp");
  if (!(Math.abs(Date.now() / 1000 - Number(time)) <= TOLERANCE_SECONDS)) {
    throw new BadDelivery("The request's time is missing, or over five minutes off.");
  }
  const secret = new Uint8Array(base64Decode(signingSecret.replace(/^whsec_/, "")));
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", secret, hmac, false, ["verify"]);
  const signed = new TextEncoder().encode(`${header("webhook-id")}.${time}.${text}`);
  for (const signature of header("webhook-signature").split(" ")) {
    if (!/^v1,[\w+/]{43}=$/.test(signature)) continue;
    const bytes = new Uint8Array(base64Decode(signature.slice(3)));
    if (await crypto.subtle.verify(hmac, key, bytes, signed)) {
      return fromJsonString(AppEventSchema, text, { ignoreUnknownFields: true });
    }
  }
  throw new BadDelivery("The request's signature is not that of the signing secret.");
}
