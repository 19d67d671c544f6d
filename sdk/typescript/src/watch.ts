// Joins one stream after another into a watch that has no gap and no repeat.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { stopIfAborted } from "./aborting.js";
import { backoffMs, isTransient, pause } from "./backoff.js";
import { Refusal } from "./errors.js";
import { type Update, WatchMatchRequestSchema } from "./gen/yearworm/game/v1/game_service_pb.js";
import type { TimeLimits, WatchOptions } from "./options.js";
import { staysOnReplica } from "./reasons.js";
import { matchOf, type Replicas } from "./replicas.js";
import type { ServerClock } from "./server_clock.js";
import { type Ending, Stream } from "./stream.js";

export type WatchRequest = MessageInitShape<typeof WatchMatchRequestSchema>;

/** Goes on through any outage. Only a lasting refusal or the signal makes it fail. */
export async function* watch(
  replicas: Replicas,
  limits: TimeLimits,
  clock: ServerClock,
  request: WatchRequest,
  options: WatchOptions,
): AsyncGenerator<Update, void> {
  const { token, signal, streams, onConnection: report, onPresence: reportAway } = options;
  const position = { ...create(WatchMatchRequestSchema, request) };
  const matchId = matchOf(position);
  let reported: boolean | undefined;
  const onConnection = (connected: boolean) => {
    if (connected === reported) return;
    reported = connected;
    report?.(connected);
  };
  let away = "";
  const onPresence = (accessIds: number[]) => {
    if (`${accessIds}` === away) return;
    away = `${accessIds}`;
    reportAway?.(accessIds);
  };

  for (let failures = 0; ; ) {
    stopIfAborted(signal);
    const url = replicas.choose(matchId);
    const stream = new Stream(
      url,
      matchId,
      { accessToken: token, kind: { case: "watch", value: position } },
      clock,
      limits,
      { signal, onConnection, onPresence },
    );
    streams?.add(stream);
    let ending: Ending;
    try {
      let item = await stream.next();
      for (; "update" in item; item = await stream.next()) {
        position.afterVersion = item.update.version;
        position.afterFingerprint = item.update.fingerprint;
        yield item.update;
      }
      ending = item.ending;
    } finally {
      streams?.delete(stream);
      stream.drop();
    }
    if (ending === "over") return;
    if (ending === "dropped") continue;
    const refusal = ending instanceof Refusal ? ending : undefined;
    if (refusal && !isTransient(refusal)) throw refusal;
    onConnection(false);
    if (!staysOnReplica(refusal?.reason)) replicas.leave(url);
    failures = stream.wasAccepted ? 1 : failures + 1;
    await pause(backoffMs(failures, refusal), signal);
  }
}
