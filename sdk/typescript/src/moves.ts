// Turns a move as an app writes it into the API's message, and ties it to the view it was made on.
import { clone, create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Match } from "./gen/yearworm/game/v1/match_pb.js";
import { type GuessField, type Move, MoveSchema } from "./gen/yearworm/game/v1/move_pb.js";

type Kind = Exclude<NonNullable<MessageInitShape<typeof MoveSchema>["kind"]>, { case: undefined }>;
type KindName = Kind["case"];

/**
 * One kind of move with its fields, such as `{ place: { slot: 0 } }` or `{ pass: {}, seat: 1 }`.
 * `seat` or `playerId` says who moves. It is needed only where several of the session's seats could
 * make the move, and for an app, which otherwise moves as the host. `playerId` may be that of a
 * team's member. With `guessFields`, a guess changes only those.
 */
export type MoveInit = { seat?: number; playerId?: number; guessFields?: GuessField[] } & {
  [Name in KindName]: Record<Name, Extract<Kind, { case: Name }>["value"]> &
    Partial<Record<Exclude<KindName, Name>, never>>;
}[KindName];

// These mean the same whichever card is in play.
const NOT_ABOUT_A_CARD: (KindName | undefined)[] = ["finish", "leave", "remove", "pause", "resume"];

/** The number of the card that is in play in `view`. Undefined in a lobby. */
export const drawOf = (view: Match) => view.turn?.draw || undefined;

/** A crowd's view has only the caller's own seats, which is why each says its number. */
export const playerAt = (seat: number | undefined, view: Match) =>
  view.players.find((player, index) => (player.seat ?? index) === seat);

/** 0, which leaves it to the seat, if `view` lacks that seat. */
export const playerIdAt = (seat: number | undefined, view: Match) =>
  playerAt(seat, view)?.playerId ?? 0;

/**
 * The server refuses the result as STALE_MOVE if the card or its slot differs from `view`'s.
 * Each seat in it means the player who has that seat in `view`, and a take-back the turn that it
 * would undo there.
 */
export function guardedMove(
  { seat, playerId, guessFields, ...kinds }: MoveInit,
  view: Match,
): Move {
  const [entry, another] = Object.entries(kinds).filter(([, value]) => value !== undefined);
  if (!entry || another || !MoveSchema.field[entry[0] as KindName]?.oneof) {
    throw new TypeError(
      `A move has one kind, as in { place: { slot: 0 } }, not {${Object.keys(kinds)}}.`,
    );
  }
  const kind = { case: entry[0], value: entry[1] } as Kind;
  const move = clone(MoveSchema, create(MoveSchema, { seat, guessFields, kind }));
  move.playerId = playerId || playerIdAt(seat, view);
  if (!NOT_ABOUT_A_CARD.includes(move.kind.case)) move.draw = drawOf(view);
  if (move.kind.case === "takeBack") {
    move.kind.value.turn ||= view.hostMoves.flatMap(({ turns }) => turns)[0]?.number ?? 0;
    // The turn's number says what is meant, also once the next card is in play.
    if (move.kind.value.turn) move.draw = undefined;
  }
  if (move.kind.case === "challenge") move.kind.value.doubtedSlot ??= view.turn?.slot;
  if (move.kind.case === "remove") {
    move.kind.value.targetPlayerId ||= playerIdAt(move.kind.value.targetSeat, view);
  }
  if (move.kind.case === "override") {
    move.kind.value.authorPlayerId ||= playerIdAt(move.kind.value.authorSeat, view);
  }
  return move;
}
