// What the SDK has to know about each call to repeat it safely, and to wait for it long enough.
import type { DescMethod } from "@bufbuild/protobuf";

const READS = new Set([
  "PreviewMatch",
  "GetMatch",
  "ListUpdates",
  "GetMedia",
  "FindMatches",
  "ListStandings",
  "ListMatches",
  "ListApps",
  "ListDecks",
  "GetDeck",
  "ExportDeck",
  "ListSongs",
  "CheckAudioFiles",
  "LookUpSongs",
  "Deal",
  "ResolvePreview",
  "RenderQr",
]);

// Changes that have no request id, and do no harm when they are made a second time.
const IDEMPOTENT_CHANGES = new Set([
  "CreateRematch",
  "EndMatch",
  "ResetGroup",
  "ErasePerson",
  "PurgeApp",
]);

// The calls that upload or erase much, or wait for a music service.
const EXTRA_SECONDS = new Map([
  ["ImportDeck", 600],
  ["EditSongs", 120],
  ["DeleteDeck", 60],
  ["ResetGroup", 60],
  ["ErasePerson", 600],
  ["ErasePlayer", 600],
  ["PurgeApp", 600],
  ["LookUpSongs", 45],
  ["ResolvePreview", 8],
  ["GetMedia", 4],
]);

const MAX_WAIT_SECONDS = 30;

export const isRead = (method: DescMethod) => READS.has(method.name);

/** Whether a try whose outcome is unknown may be followed by another. */
export const isRepeatable = (method: DescMethod) =>
  isRead(method) || IDEMPOTENT_CHANGES.has(method.name) || "requestId" in method.input.field;

/** How much longer than an ordinary call a healthy server may take over this request. */
export function extraTimeMs(method: DescMethod, request: object): number {
  const wait = "waitSeconds" in request ? Number(request.waitSeconds) : 0;
  return 1000 * (EXTRA_SECONDS.get(method.name) ?? Math.max(0, Math.min(wait, MAX_WAIT_SECONDS)));
}
