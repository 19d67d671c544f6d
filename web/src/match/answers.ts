// What this device's players have begun about the card in play. A new card starts afresh.
import { Clock, type Match } from "@yearworm/client";
import { Guess } from "./guess.ts";
import type { Room } from "./room.ts";
import { awaitedChallenger, endOf, playerAt } from "./view.ts";

// A challenger's answer leaves this long before their time is up.
const LAST_CALL_MS = 900;

export class Answers {
  /** A challenger's slot that waits for the song's name. */
  chosenSlot?: number;
  /** In Together, which of this device's seats has it in hand. */
  chosenSeat?: number;
  /** Whether the active player has taken a shared device back, to replace their answer. */
  reopened = false;
  private readonly guesses = new Map<number, Guess>();
  private sentInTime = false;

  constructor(
    private readonly room: Room,
    readonly match: Match,
  ) {}

  guessOf(seat: number): Guess {
    const guess = this.guesses.get(seat) ?? new Guess(this.room, this.match, seat);
    this.guesses.set(seat, guess);
    return guess;
  }

  /** The seat that this device speaks to now. Undefined if it has several, and none is meant. */
  get seat(): number | undefined {
    const { seats, live } = this.room;
    if (seats.length < 2) return seats[0];
    const { view } = live;
    const isOpen = (seat?: number) =>
      seat !== undefined &&
      seats.includes(seat) &&
      !(view.crowd && (view.turn?.result || playerAt(view, seat)?.committed));
    const likely = view.crowd
      ? [this.chosenSeat, ...seats]
      : [awaitedChallenger(view), view.activeSeat];
    return view.turn?.draw && !view.finished ? likely.find(isOpen) : undefined;
  }

  sendChallenge() {
    const { view } = this.room.live;
    const seat = awaitedChallenger(view);
    if (seat === undefined || this.chosenSlot === undefined) return;
    const challenge = { slot: this.chosenSlot, guess: this.guessOf(seat).typed };
    this.room.move({ challenge, seat }, view);
  }

  /** Call it often. What is on the screen when a clock ends is sent in time. */
  tick() {
    for (const guess of this.guesses.values()) guess.tick();
    const { live, isBusy } = this.room;
    const timeLeft = endOf(live.view, Clock.CHALLENGE_ANSWER) - live.serverNow();
    if (timeLeft > LAST_CALL_MS || this.chosenSlot === undefined || this.sentInTime || isBusy)
      return;
    this.sentInTime = true;
    this.sendChallenge();
  }
}
