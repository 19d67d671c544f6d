// One line on where the match stands, as told to the players of this device.
import { CardFate, EndReason, type Match, MoveKind, Phase } from "@yearworm/client";
import type { Room } from "../match/room.ts";
import { allowed, isAudible, isCoOp, nameOf, playerAt } from "../match/view.ts";
import { type Key, listOf, t } from "../words.ts";

const END_REASONS = new Map<EndReason, Key>([
  [EndReason.TARGET_REACHED, "end.target"],
  [EndReason.DECK_EMPTY, "end.deckEmpty"],
  [EndReason.FINISHED_EARLY, "end.early"],
  [EndReason.NOBODY_LEFT, "end.nobodyLeft"],
  [EndReason.OPERATOR, "end.operator"],
  [EndReason.EXPIRED, "end.expired"],
  [EndReason.ROUNDS_PLAYED, "end.rounds"],
  [EndReason.OUT_OF_TOKENS, "end.noTokens"],
]);

export function endReason({ endReason, crowd }: Match) {
  const key = END_REASONS.get(endReason);
  if (key === "end.target" && crowd) return t("end.targetTogether");
  return key ? t(key) : "";
}

/** A device that is passed round says whom it is speaking to. */
function toSeat({ seats }: Room, match: Match, seat: number | undefined, toMe: Key, toOthers: Key) {
  const name = nameOf(match, seat);
  if (!seats.includes(seat ?? -1)) return t(toOthers, { name });
  return seats.length > 1 ? t("addressed", { name, text: t(toMe) }) : t(toMe);
}

function atTheEnd(room: Room, match: Match) {
  const { winnerSeats, turn } = match;
  if (isCoOp(match) && turn?.number) return t(winnerSeats.length ? "won.coOp" : "lost.coOp");
  if (winnerSeats.length === 0) return t("over");
  if (winnerSeats.length === 1) return toSeat(room, match, winnerSeats[0], "won.me", "won.other");
  if (winnerSeats.length > 3) return t("won.many");
  return t("won.shared", { names: listOf(winnerSeats.map((seat) => nameOf(match, seat))) });
}

function inRound(room: Room, match: Match) {
  const { seat } = room.answers;
  const result = match.crowd?.result;
  if (match.phase === Phase.READY) return t("round.ready", { round: match.round });
  if (result && room.seats.length === 1) {
    return t(playerAt(match, seat)?.result?.ownerSeat === undefined ? "round.lost" : "kept.me");
  }
  if (result) return t("round.won", { count: result.won });
  if (room.seats.length === 0) return t("round.listen");
  const isOpen = seat !== undefined && !playerAt(match, seat)?.committed;
  return isOpen ? toSeat(room, match, seat, "round.listen", "round.listen") : t("round.committed");
}

function inTurn(room: Room, match: Match) {
  const { activeSeat, turn } = match;
  const says = (seat: number | undefined, toMe: Key, toOthers: Key) =>
    toSeat(room, match, seat, toMe, toOthers);
  switch (match.phase) {
    case Phase.READY:
      return says(activeSeat, "ready.me", "ready.other");
    case Phase.LISTENING:
      return says(activeSeat, "listening.me", "listening.other");
    case Phase.PLACED: {
      const mayReveal = allowed(match, MoveKind.REVEAL, activeSeat);
      return says(activeSeat, mayReveal ? "placed.me" : "placed.waiting", "placed.other");
    }
    case Phase.CHALLENGED:
      if (turn?.challenge?.lapsed) return t("challenge.lapsed");
      return says(turn?.challenge?.seat, "challenge.me", "challenge.other");
    case Phase.TIMED_OUT:
      return says(activeSeat, "timeUp.me", "timeUp.other");
    default: {
      const { ownerSeat, fate } = turn?.result ?? {};
      if (ownerSeat === undefined) return t("kept.nobody");
      if (fate === CardFate.BOUGHT) return says(ownerSeat, "bought.me", "bought.other");
      if (fate === CardFate.STOLEN) return says(ownerSeat, "stolen.me", "stolen.other");
      return says(ownerSeat, "kept.me", "kept.other");
    }
  }
}

export function headline(room: Room, match: Match): string {
  if (match.finished) return atTheEnd(room, match);
  if (match.paused) return t(isAudible(match) ? "paused.song" : "paused");
  if (match.phase === Phase.LOBBY) {
    return t(room.seats.length ? "lobby.in" : match.joinCode ? "lobby.scan" : "lobby.waiting");
  }
  return match.crowd ? inRound(room, match) : inTurn(room, match);
}
