// Reads a refusal out of a failed call, or out of a WebSocket's last message.
import { fromBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { type Duration, DurationSchema } from "@bufbuild/protobuf/wkt";
import { ConnectError } from "@connectrpc/connect";
import { Refusal } from "./errors.js";
import type { Refusal as RefusalMessage } from "./gen/yearworm/game/v1/game_service_pb.js";

// Rounded up, so that a caller who waits this long is not early.
const milliseconds = (delay?: Duration) =>
  delay && Number(delay.seconds) * 1000 + Math.ceil(delay.nanos / 1e6);

// The Retry-After header has only whole seconds. This detail's one field is the exact delay.
function retryDelayOf({ details }: ConnectError): Duration | undefined {
  for (const detail of details) {
    if ("type" in detail && detail.type === "google.rpc.RetryInfo" && detail.value.length > 0) {
      const reader = new BinaryReader(detail.value);
      reader.tag();
      return fromBinary(DurationSchema, reader.bytes());
    }
  }
  return undefined;
}

/** Undefined for a failure without a reason, which comes from the network or a proxy. */
export function refusalOfCall(failure: unknown): Refusal | undefined {
  if (failure instanceof Refusal) return failure;
  const error = ConnectError.from(failure);
  const reason = error.metadata.get("yearworm-reason");
  if (!reason) return undefined;
  const delay = milliseconds(retryDelayOf(error));
  // The first detail is the ErrorInfo, with a copy in JSON.
  const info = error.details[0] as { debug?: { metadata?: Record<string, string> } } | undefined;
  return new Refusal(error.code, reason, error.rawMessage, delay, info?.debug?.metadata);
}

export function refusalOfStream(refusal: RefusalMessage): Refusal {
  const { code, reason, message, retryDelay } = refusal;
  const parameters = Object.fromEntries(refusal.parameters.map(({ name, value }) => [name, value]));
  return new Refusal(code, reason, message, milliseconds(retryDelay), parameters);
}
