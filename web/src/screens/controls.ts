// Buttons for the moves that the server lists as allowed. Nothing here knows when that is.
import { type Match, MoveKind, Phase } from "@yearworm/client";
import { html, nothing } from "lit-html";
import type { Room } from "../match/room.ts";
import { allowed, awaitedChallenger, isCoOp, nameOf } from "../match/view.ts";
import { type Key, t } from "../words.ts";
import { showMenu } from "./menu.ts";
import { showSettings } from "./settings.ts";
import { andPlay, conclude, play, revealRound, whileFaceDown } from "./steps.ts";

/** This device's seats that may make the move. In Together, only the one that has it in hand. */
function moversOf(room: Room, match: Match, kind: MoveKind): number[] {
  const inHand = (seat: number) => !match.crowd || seat === (room.answers.seat ?? seat);
  return room.seats.filter((seat) => inHand(seat) && allowed(match, kind, seat));
}

/** Acts for one of `seats`, and asks which if the device has several. */
function forOneOf(room: Room, seats: number[], label: string, act: (seat: number) => void) {
  const match = room.live.view;
  if (room.seats.length === 1) return act(seats[0] ?? 0);
  room.ask({
    title: t("ask.who", { move: label }),
    options: seats.map((seat) => ({ label: nameOf(match, seat), act: () => act(seat) })),
  });
}

/**
 * The moves that cost tokens. Each has a place of its own, where no other button ever is, so that
 * a tap which comes too late for its button costs nothing.
 */
export function spending(room: Room, match: Match) {
  const cell = (kind: MoveKind, key: Key, act: (seats: number[], cost: number) => void) => {
    const isCalled = kind === MoveKind.CHALLENGE && match.turn?.challenge;
    const seats = isCalled ? [] : moversOf(room, match, kind);
    const cost = seats.length ? (allowed(match, kind, seats[0])?.cost ?? 0) : 0;
    const label = `${t(key)} ${"●".repeat(cost)}`.trim();
    return room.button(label, seats.length ? () => act(seats, cost) : undefined, "spend");
  };
  const skip = cell(MoveKind.SKIP, "move.skip", ([seat]) => room.move({ skip: {}, seat }, match));
  const buy = cell(MoveKind.BUY, "move.buy", ([seat], count) =>
    room.confirm(t("ask.buy", { count }), () => room.move({ buy: {}, seat }, match), {
      applies: whileFaceDown(room, match),
    }),
  );
  // Only the call, because the first to call gets it. The answer is a tap on the timeline.
  const challenge = cell(MoveKind.CHALLENGE, "move.challenge", (seats) =>
    forOneOf(room, seats, t("move.challenge"), (seat) => room.move({ challenge: {}, seat }, match)),
  );
  return html`<div class="spending">
    <span>${match.crowd ? nothing : skip}</span><span>${buy}</span>
    <span>${match.crowd || isCoOp(match) ? nothing : challenge}</span>
  </div>`;
}

/** In turns, a button for each wrong name that this device may accept. */
export function overrides(room: Room, match: Match) {
  if (match.crowd) return nothing;
  const authorsFor = (seat?: number) => allowed(match, MoveKind.OVERRIDE, seat)?.seats ?? [];
  const authors = new Set([
    ...room.seats.flatMap(authorsFor),
    ...(room.isHost ? authorsFor() : []),
  ]);
  return [...authors].map((authorSeat) => {
    const label = t("move.accept", { name: nameOf(match, authorSeat) });
    const seats = room.seats.filter((seat) => authorsFor(seat).includes(authorSeat));
    const accept = (seat?: number) => room.move({ override: { authorSeat }, seat }, match);
    return room.button(label, () =>
      seats.length ? forOneOf(room, seats, label, accept) : accept(),
    );
  });
}

function inLobby(room: Room, match: Match) {
  const standsIn = match.stalled && !match.paused && room.seats.length > 0;
  const hasPlayers = (match.crowd?.seats ?? match.players.length) > 0;
  const start = () =>
    room.race(() =>
      andPlay(
        room,
        room.live.start().then((started) => ({ match: started })),
      ),
    );
  return [
    (room.isHost || standsIn) && room.button(t("start"), hasPlayers ? start : undefined, "primary"),
    room.isHost && room.button(t("settings"), () => showSettings(room)),
  ];
}

function inPlay(room: Room, match: Match) {
  const { answers, live } = room;
  /** For a move that is the same whoever makes it. */
  const offer = (kind: MoveKind, key: Key, act: (seat?: number) => void, look = "primary") => {
    const [seat] = moversOf(room, match, kind);
    const isOpen = seat !== undefined || (room.isHost && allowed(match, kind));
    return isOpen && room.button(t(key), () => act(seat), look);
  };
  const reveal = (seat?: number) => {
    if (match.crowd) revealRound(room, match);
    else if (seat !== undefined) conclude(room, match, seat, "reveal");
  };
  const next = (seat?: number) =>
    room.race(() => andPlay(room, live.move({ next: {}, seat }, match)));
  const pass = () => {
    for (const seat of moversOf(room, match, MoveKind.PASS)) room.move({ pass: {}, seat }, match);
  };
  const challenger = awaitedChallenger(match);
  const answer = challenger !== undefined && answers.chosenSlot !== undefined && !match.paused;
  return [
    answer &&
      room.button(
        t(answers.guessOf(challenger).typed ? "move.answer" : "move.answerUnnamed"),
        () => answers.sendChallenge(),
        "primary",
      ),
    offer(MoveKind.PLAY, "move.play", (seat) => play(room, match, seat)),
    offer(MoveKind.COMMIT, "move.commit", (seat) => conclude(room, match, seat ?? 0, "commit")),
    !match.paused &&
      offer(MoveKind.REVEAL, "move.reveal", reveal, match.crowd ? "plain" : "primary"),
    !match.paused && offer(MoveKind.NEXT, "move.next", next),
    offer(MoveKind.PASS, "move.pass", pass, "plain"),
  ];
}

/** The buttons that lead on, for this device's players and for the host. */
export function controls(room: Room, match: Match) {
  const rematch = () => room.run(() => room.live.rematch());
  const atTheEnd = [
    (room.isHost || room.seats.length > 0) && room.button(t("rematch"), rematch, "primary"),
  ];
  const buttons = match.finished
    ? atTheEnd
    : (match.phase === Phase.LOBBY ? inLobby : inPlay)(room, match);
  const mayResume = room.isHost && allowed(match, MoveKind.RESUME) && !room.guard.isHolding;
  const resume = () => room.move({ resume: {} }, match);
  return html`<nav class="controls">
    ${mayResume ? room.button(t("move.resume"), resume, "primary") : nothing}
    ${buttons.map((button) => button || nothing)}
    ${room.button(t("more"), () => showMenu(room), "more")}
  </nav>`;
}
