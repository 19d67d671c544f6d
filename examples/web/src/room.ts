// One match as this device shows it: the SDK's session, and what is on the screen beside its view.
import {
  type Card,
  type Event,
  type Match,
  type MatchSession,
  MoveKind,
  timestampMs,
  type Update,
} from "@yearworm/client";
import { html } from "lit-html";
import { explain, yearworm } from "./api.ts";
import { Speaker } from "./audio.ts";
import { Draft } from "./guess.ts";
import { enter, type SavedMatch } from "./saved.ts";
import { leftOut } from "./wording.ts";

export interface Option {
  label: string;
  act: () => unknown;
}

// A tap this soon after the buttons have changed was aimed at the old ones.
const SETTLING_MS = 500;
// These come and go while someone types or waits, and have no button of their own on the screen.
const UNSEEN_MOVES = [
  MoveKind.WITHDRAW_GUESS,
  MoveKind.TAKE_BACK,
  MoveKind.PASS_OVER,
  MoveKind.REMOVE,
];

export class Room {
  /** Undefined until the server has answered. */
  session?: MatchSession;
  connected = true;
  /** Why the match cannot be shown any more. */
  failure = "";
  /** The latest refusal, for a few seconds. */
  notice = "";
  /** The card that the last update threw out unplayed. */
  discarded?: Card;
  /** The songs that the match goes without, until its second update. */
  leftOut = "";
  /** The question that covers the screen. */
  dialog?: { question: string; options: Option[]; content?: () => unknown };
  /** A challenger's slot that waits for the song's name. */
  chosenSlot?: number;
  readonly speaker: Speaker;

  private drafts = new Map<string, Draft>();
  private scene = "";
  private sceneTime = 0;
  private calls = 0;
  private closed = false;
  /** The screen does not show the last update yet. */
  private behind = false;
  private restUntil = 0;
  private noticeTimer = 0;

  constructor(
    readonly saved: SavedMatch,
    readonly redraw: () => void,
  ) {
    this.speaker = new Speaker(redraw);
    this.follow().catch((error) => {
      this.failure = explain(error);
      this.speaker.stop();
      redraw();
    });
  }

  /** The session, for code that runs only once there is one. */
  get live(): MatchSession {
    if (!this.session) throw new Error("The match is not open yet.");
    return this.session;
  }

  close() {
    this.closed = true;
    this.speaker.stop();
    this.session?.close();
  }

  secondsUntil(time: NonNullable<Update["time"]>): number {
    return Math.max(0, Math.ceil((timestampMs(time) - this.live.serverNow()) / 1000));
  }

  /** Call it before each drawing. It notes whether the buttons are about to change. */
  noteScene({ matchId, phase, turn, players, hostMoves }: Match) {
    const moves = [...this.live.mySeats.map((seat) => players[seat]?.allowedMoves), hostMoves]
      .map((each) => each?.map(({ kind }) => kind).filter((kind) => !UNSEEN_MOVES.includes(kind)))
      .join("/");
    const scene = [matchId, turn?.draw, phase, turn?.slot, moves, this.dialog?.question].join();
    if (scene !== this.scene) this.settle();
    this.scene = scene;
  }

  /** A button that ignores taps while a change is on its way, or the screen has just changed. */
  button(label: string, act: () => unknown, look = "plain") {
    const waiting = () =>
      this.calls > 0 || this.behind || performance.now() - this.sceneTime < SETTLING_MS;
    const onClick = () => {
      if (waiting()) return;
      this.settle();
      act();
      this.redraw();
    };
    return html`<button class=${look} aria-disabled=${waiting()} @click=${onClick}>${label}</button>`;
  }

  ask(question: string, options: Option[], content?: () => unknown) {
    this.dialog = { question, options, content };
  }

  /** Changes the match, and shows the outcome. */
  act(change: (session: MatchSession) => Promise<unknown>) {
    this.calls++;
    change(this.live)
      .finally(() => this.calls--)
      .then(
        () => this.setNotice(""),
        // Someone else was quicker, and the screen shows that already.
        (error) => this.setNotice(error.reason === "STALE_MOVE" ? "" : explain(error)),
      );
  }

  /** What has been typed for `seat` about the card of `match`. */
  draft(match: Match, seat: number): Draft {
    const key = `${match.matchId}/${match.turn?.draw}/${seat}`;
    const draft = this.drafts.get(key) ?? new Draft(this, match, seat);
    this.drafts.set(key, draft);
    return draft;
  }

  sendGuess() {
    const { view, mySeats } = this.live;
    const seat = view.activeSeat ?? -1;
    if (!mySeats.includes(seat)) return;
    this.draft(view, seat)
      .send()
      .catch((error) => this.setNotice(explain(error)));
  }

  private settle() {
    this.sceneTime = performance.now();
    setTimeout(this.redraw, SETTLING_MS + 10);
  }

  private setNotice(text: string) {
    this.notice = text;
    clearTimeout(this.noticeTimer);
    if (text) this.noticeTimer = window.setTimeout(() => this.setNotice(""), 6000);
    this.redraw();
  }

  private hear(events: Event[], match: Match) {
    this.discarded = undefined;
    this.leftOut = "";
    const [first] = events;
    const mover = first?.kind.case === "memberMoved" ? first.kind.value.playerId : 0;
    const member = match.players.flatMap((each) => each.members).find((m) => m.playerId === mover);
    for (const { kind } of events) {
      if (kind.case === "matchStarted") this.leftOut = leftOut(kind.value);
      if (kind.case === "cardDiscarded") this.discarded = kind.value.card;
      if (kind.case === "cardDrawn") this.chosenSlot = undefined;
      if (kind.case === "cardDrawn" || kind.case === "cardRevealed") scrollTo(0, 0);
      if (kind.case === "guessMade" && member && member.accessId !== this.live.accessId) {
        this.draft(match, match.activeSeat ?? 0).clear();
      }
    }
  }

  private async follow() {
    const session = await yearworm.openMatch(this.saved);
    if (this.closed) return;
    this.session = session;
    const onConnection = (connected: boolean) => {
      this.connected = connected;
      // What was typed while the network was down has not arrived.
      if (connected) this.sendGuess();
      this.redraw();
    };
    const options = { followRematch: true, onConnection, onPresence: this.redraw };
    for await (const { events, snapshot } of session.updates(options)) {
      this.hear(events, session.view);
      if (snapshot) this.sendGuess();
      // A rematch gets an address of its own, so that a reload finds it.
      if (session.view.matchId !== this.saved.matchId) enter(session);
      this.drawUpdate();
    }
  }

  /** A device that has been asleep gets many updates at once, and must not draw each of them. */
  private drawUpdate() {
    if (this.behind) return;
    const draw = () => {
      const start = performance.now();
      this.behind = false;
      this.redraw();
      this.restUntil = 2 * performance.now() - start;
    };
    const restMs = this.restUntil - performance.now();
    if (restMs <= 0) return draw();
    this.behind = true;
    setTimeout(draw, restMs);
  }
}
