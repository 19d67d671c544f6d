// What the protos say of each call: whether to repeat it, and how long to wait for it.
import { type DescMethod, getOption } from "@bufbuild/protobuf";
import * as deck from "./gen/yearworm/deck/v1/deck_options_pb.js";
import * as game from "./gen/yearworm/game/v1/game_options_pb.js";

const MAX_WAIT_SECONDS = 30;

const optionsOf = (method: DescMethod) =>
  method.parent.typeName.startsWith("yearworm.deck.") ? deck : game;

export const isRead = (method: DescMethod) => getOption(method, optionsOf(method).read_only);

/** Whether a try whose outcome is unknown may be followed by another. */
export const isRepeatable = (method: DescMethod) =>
  isRead(method) || getOption(method, optionsOf(method).idempotent);

/** How much longer than an ordinary call a healthy server may take over this request. */
export function extraTimeMs(method: DescMethod, request: object): number {
  const wait = "waitSeconds" in request ? Number(request.waitSeconds) : 0;
  const work = getOption(method, optionsOf(method).work_seconds);
  return 1000 * (work + Math.max(0, Math.min(wait, MAX_WAIT_SECONDS)));
}
