// The steps that take more than one move, or a question first.
import { type Match, MoveKind } from "@yearworm/client";
import type { Room } from "../match/room.ts";
import { allowed, cardOf } from "../match/view.ts";
import { t } from "../words.ts";

/** In Together, the song starts as soon as the step has brought a new card. */
export async function andPlay(room: Room, step: Promise<{ match?: Match }>) {
  const { match } = await step;
  if (!match?.crowd || !room.isHost || !allowed(match, MoveKind.PLAY)) return;
  await room.live.move({ play: {} }, match);
}

/** A question about the card of `match` is withdrawn once that is turned or gone. */
export const whileFaceDown = (room: Room, match: Match) => () =>
  cardOf(room.live.view) === cardOf(match) && !room.live.view.turn?.result;

export function play(room: Room, match: Match, seat?: number) {
  const go = () => room.race(() => room.live.move({ play: {}, seat }, match));
  if (room.isHost || !room.awayAccessIds.includes(match.hostAccessId)) return go();
  room.confirm(t("ask.speakerAway"), go, { applies: whileFaceDown(room, match) });
}

/** Ends a seat's answer, with what its boxes show. */
export function conclude(room: Room, match: Match, seat: number, kind: "reveal" | "commit") {
  const guess = room.answers.guessOf(seat);
  const go = () =>
    room.race(async () => {
      await guess.flush();
      await room.live.move(kind === "reveal" ? { reveal: {}, seat } : { commit: {}, seat }, match);
    });
  const applies = whileFaceDown(room, match);
  if (guess.mateIsTyping) return room.confirm(t("ask.mateTyping"), go, { applies });
  if (guess.fields.year.isUnreadable) return room.confirm(t("ask.noYear"), go, { applies });
  go();
}

export function revealRound(room: Room, match: Match) {
  const go = () =>
    room.race(async () => {
      for (const seat of room.seats) await room.answers.guessOf(seat).flush();
      await room.live.move({ reveal: {} }, match);
    });
  room.confirm(t("ask.reveal"), go, { applies: whileFaceDown(room, match) });
}
