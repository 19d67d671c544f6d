// Which of a client's own credentials goes with a call whose options name none.
import type { DescMethod } from "@bufbuild/protobuf";
import { DeckService } from "./gen/yearworm/deck/v1/deck_service_pb.js";
import { AdminService } from "./gen/yearworm/game/v1/admin_service_pb.js";
import type { YearwormOptions } from "./options.js";

const OPEN_TO_ALL = new Set(["PreviewMatch", "RenderQr"]);
const READS_OF_A_MATCH = new Set([
  "GetMatch",
  "ListPlayers",
  "WatchMatch",
  "ListUpdates",
  "GetMedia",
]);
const DEALING = new Set(["CheckDecks", "Deal", "RecordPlays", "ResolvePreview"]);

export function defaultToken(
  { name, parent }: DescMethod,
  request: object,
  { appKey, adminToken }: Pick<YearwormOptions, "appKey" | "adminToken">,
): string | undefined {
  if (name === "JoinMatch") {
    // Anyone may join any app's match. The key is there only to vouch for people.
    return (request as { personIds?: string[] }).personIds?.length ? appKey : undefined;
  }
  if (OPEN_TO_ALL.has(name)) return undefined;
  if (parent === AdminService || DEALING.has(name)) return adminToken;
  if (parent === DeckService || READS_OF_A_MATCH.has(name)) return adminToken || appKey;
  return appKey;
}
