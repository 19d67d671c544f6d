// One match as this device takes part in it: the SDK's session, and what belongs beside its view.
import {
  type Match,
  type MatchSession,
  type MoveInit,
  MoveKind,
  type Update,
} from "@yearworm/client";
import { html } from "lit-html";
import { yearworm } from "../api.ts";
import { explain, hasReason, mayPass } from "../refusals.ts";
import { enter, type Role, type SavedMatch, save } from "../saved.ts";
import { Screen } from "../screen.ts";
import { t } from "../words.ts";
import { Answers } from "./answers.ts";
import { ClockGuard } from "./clock_guard.ts";
import { News } from "./news.ts";
import { Speaker } from "./speaker.ts";
import { cardOf, playerAt } from "./view.ts";

// The moves that have a button on the screen itself.
const SEEN_MOVES = [
  MoveKind.PLAY,
  MoveKind.REVEAL,
  MoveKind.NEXT,
  MoveKind.SKIP,
  MoveKind.BUY,
  MoveKind.CHALLENGE,
  MoveKind.PASS,
  MoveKind.OVERRIDE,
];
const RETRY_MS = 1000;

// Of several tabs that show one seat, the last to open plays the songs.
const TAB = `${Math.random()}`;
const SPEAKING_TAB = "yearworm.speaker";
addEventListener("pagehide", () => {
  if (localStorage.getItem(SPEAKING_TAB)?.endsWith(TAB)) localStorage.removeItem(SPEAKING_TAB);
});

export class Room extends Screen {
  /** Undefined until the server has answered. */
  session?: MatchSession;
  connected = true;
  /** Why the match cannot be shown any more. */
  failure = "";
  awayAccessIds: number[] = [];
  viewers = 0;
  readonly news = new News();
  readonly speaker = new Speaker(this.redraw);
  readonly guard: ClockGuard;

  private current?: Answers;
  private scene = "";
  private closed = false;
  /** The screen does not show the last update yet. */
  private behind = false;
  private restUntil = 0;

  constructor(
    readonly saved: SavedMatch,
    private readonly screens: Record<Role, (room: Room, match: Match) => unknown>,
    redraw: () => void,
  ) {
    super(redraw);
    this.guard = new ClockGuard(saved.matchId, redraw);
    this.follow().catch((error) => {
      this.failure = explain(error);
      this.speaker.stop();
      this.ask(undefined);
    });
  }

  /** The session, for code that runs only once there is one. */
  get live(): MatchSession {
    if (!this.session) throw new Error("The match is not open yet.");
    return this.session;
  }

  get role(): Role {
    return this.saved.role ?? (this.saved.name ? "player" : "table");
  }

  get isViewer() {
    return this.saved.accessId === 0;
  }

  get isHost() {
    return !this.isViewer && this.live.isHost;
  }

  /** The seats that play on this screen. */
  get seats(): number[] {
    if (this.role === "table" || this.isViewer) return [];
    const { view, mySeats } = this.live;
    return mySeats.filter((seat) => view.finished || !playerAt(view, seat)?.departed);
  }

  /** Whether the songs play here by themselves. */
  get isSpeaker() {
    if (!(this.saved.sound ?? this.isHost)) return false;
    const [match, tab] = localStorage.getItem(SPEAKING_TAB)?.split(" ") ?? [];
    return match !== this.saved.matchId || tab === TAB;
  }

  get answers(): Answers {
    const { view } = this.live;
    if (!this.current || cardOf(this.current.match) !== cardOf(view)) {
      this.current = new Answers(this, view);
    }
    return this.current;
  }

  choose(choice: Pick<SavedMatch, "role" | "sound">) {
    save(Object.assign(this.saved, choice));
    this.claimSound();
  }

  /** Makes a move that was decided on `match`. If another card is in play by now, it is refused. */
  move(move: MoveInit, match: Match) {
    this.run(() => this.live.move(move, match));
  }

  /** The same for a step that several people may take at once, so that coming second is fine. */
  race(step: () => Promise<unknown>) {
    const isDone = (error: unknown) =>
      hasReason(error, "STALE_MOVE", "ALREADY_REVEALED", "ALREADY_PLAYING", "MATCH_STARTED");
    this.run(step, (error) => (isDone(error) ? "" : explain(error)));
  }

  tick() {
    if (this.session && !this.failure) this.answers.tick();
  }

  override close() {
    this.closed = true;
    this.speaker.stop();
    this.session?.close();
  }

  protected override page() {
    if (this.failure || !this.session) {
      return html`<main class="home">
        <h1>${this.failure || t("connecting")}</h1>
        <a href="#">${t("backToStart")}</a>
      </main>`;
    }
    const { session, speaker, guard, isSpeaker } = this;
    speaker.follow(session, isSpeaker, session.view.paused && !guard.isHolding);
    if (this.isHost && (isSpeaker || (guard.isHolding && this.saved.sound === false))) {
      guard.follow(session, isSpeaker && speaker.isSilent);
    }
    this.noteScene(session.view);
    return this.screens[this.role](this, session.view);
  }

  protected override trouble() {
    return this.connected || this.failure ? "" : t("reconnecting");
  }

  protected override ignoresTaps() {
    return this.behind || super.ignoresTaps();
  }

  private claimSound() {
    if (!(this.saved.sound ?? this.isHost)) return;
    localStorage.setItem(SPEAKING_TAB, `${this.saved.matchId} ${TAB}`);
  }

  /** Notes whether the buttons are about to change. In a pause they only rest. */
  private noteScene(match: Match) {
    if (match.paused) return;
    const lists = this.seats.map((seat) => playerAt(match, seat)?.allowedMoves ?? []);
    const moves = [...lists, this.isHost ? match.hostMoves : []].map((list) =>
      list.map(({ kind }) => kind).filter((kind) => SEEN_MOVES.includes(kind)),
    );
    const scene = [cardOf(match), match.phase, match.turn?.slot, moves.join("/")].join();
    if (scene !== this.scene) this.settle();
    this.scene = scene;
  }

  private hear({ match, events, viewers }: Update) {
    if (!match) return;
    this.viewers = viewers;
    this.news.hear(match, events);
    for (const seat of this.isViewer ? [] : this.live.mySeats)
      this.answers.guessOf(seat).hear(match);
  }

  /** Goes on trying through any outage. */
  private async open(): Promise<MatchSession | undefined> {
    while (!this.closed) {
      try {
        return await yearworm.openMatch(this.saved);
      } catch (error) {
        if (!mayPass(error)) throw error;
        this.connected = false;
        this.redraw();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    return undefined;
  }

  private async follow() {
    const session = await this.open();
    if (!session || this.closed) return;
    this.session = session;
    this.claimSound();
    const onConnection = (connected: boolean) => {
      this.connected = connected;
      this.redraw();
    };
    const onPresence = (accessIds: number[]) => {
      this.awayAccessIds = accessIds;
      this.redraw();
    };
    const options = { followRematch: !this.isViewer, ownGuess: true, onConnection, onPresence };
    for await (const update of session.updates(options)) {
      // A rematch gets an address of its own, so that a reload finds it.
      if (session.view.matchId !== this.saved.matchId) return enter(session, this.saved);
      this.hear(update);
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
      queueMicrotask(() => {
        this.restUntil = 2 * performance.now() - start;
      });
    };
    const restMs = this.restUntil - performance.now();
    if (restMs <= 0) return draw();
    this.behind = true;
    setTimeout(draw, restMs);
  }
}
