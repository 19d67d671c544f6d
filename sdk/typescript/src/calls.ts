// Makes the calls that have one response, with request ids, retries and failover.
import {
  create,
  type DescMessage,
  type DescMethodUnary,
  type DescService,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { stopIfAborted } from "./aborting.js";
import { backoffMs, isTransient, pause } from "./backoff.js";
import { extraTimeMs, isRead, isRepeatable } from "./call_traits.js";
import { NoAnswer } from "./errors.js";
import type { CallOptions, TimeLimits } from "./options.js";
import { randomSecret } from "./random_secret.js";
import { staysOnReplica } from "./reasons.js";
import { matchOf, type Replicas } from "./replicas.js";
import { refusalOfCall } from "./wire_refusals.js";

type Methods<S extends DescService> = S["method"];

/** A function for each call of the service that has one response. */
export type Calls<S extends DescService> = {
  readonly [Name in keyof Methods<S> as Methods<S>[Name] extends DescMethodUnary
    ? Name
    : never]: Methods<S>[Name] extends DescMethodUnary<infer In, infer Out>
    ? (request: MessageInitShape<In>, options?: CallOptions) => Promise<MessageShape<Out>>
    : never;
};

// A copy, so that every try sends the same. Making it also rejects a value that cannot be sent,
// which would otherwise look like a failure of the network.
function prepare(schema: DescMessage, fields: MessageInitShape<DescMessage>) {
  const request = fromBinary(schema, toBinary(schema, create(schema, fields)));
  if ("requestId" in request) request.requestId ||= randomSecret();
  return request;
}

async function call(
  replicas: Replicas,
  limits: TimeLimits,
  method: DescMethodUnary,
  fields: MessageInitShape<DescMessage>,
  { token, signal, retry = true, streams = new Set() }: CallOptions,
) {
  const request = prepare(method.input, fields);
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  const matchId = matchOf(request);
  if (matchId) headers.set("yearworm-match", matchId);
  const extraMs = extraTimeMs(method, request);
  // A slow call gets time for a second try.
  const retryForMs = limits.retryForMs && limits.retryForMs + (isRepeatable(method) ? extraMs : 0);
  const giveUpTime = performance.now() + (retry ? retryForMs : 0);
  let mayHaveChanged = false;
  for (let failures = 1; ; failures++) {
    const baseUrl = replicas.choose(matchId);
    try {
      for (const stream of streams) {
        if (!stream.takes(baseUrl, request)) continue;
        const answer = await stream.move(request);
        if (answer) return answer;
        break;
      }
      const transport = createConnectTransport({ baseUrl, useBinaryFormat: true });
      const timeoutMs = limits.tryTimeoutMs + extraMs;
      return (await transport.unary(method, signal, timeoutMs, headers, request)).message;
    } catch (failure) {
      stopIfAborted(signal);
      const refusal = refusalOfCall(failure);
      if (refusal && !isTransient(refusal)) throw refusal;
      if (!staysOnReplica(refusal?.reason)) replicas.leave(baseUrl);
      // A replica that has lost its database cannot tell whether its last write arrived.
      mayHaveChanged ||= !isRead(method) && (!refusal || refusal.code === Code.Unavailable);
      const waitMs = backoffMs(failures, refusal);
      if ((mayHaveChanged && !isRepeatable(method)) || performance.now() + waitMs > giveUpTime) {
        throw refusal && !mayHaveChanged ? refusal : new NoAnswer(refusal ?? failure);
      }
      await pause(waitMs, signal);
    }
  }
}

/** `usualToken` gives the credential of a call whose options name none. */
export function callsOf<S extends DescService>(
  service: S,
  replicas: Replicas,
  limits: TimeLimits,
  usualToken: (method: DescMethodUnary, request: object) => string | undefined,
): Calls<S> {
  const methods = service.methods.filter(
    (method): method is DescMethodUnary => method.methodKind === "unary",
  );
  const entries = methods.map((method) => [
    method.localName,
    (request: MessageInitShape<DescMessage> = {}, options: CallOptions = {}) =>
      call(replicas, limits, method, request, {
        ...options,
        token: options.token ?? usualToken(method, request),
      }),
  ]);
  return Object.fromEntries(entries);
}
