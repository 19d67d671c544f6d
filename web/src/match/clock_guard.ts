// Pauses the match while its song cannot be heard, so that no clock runs against a player. It
// works on the host's device, which is both the speaker and the one that may pause.
import { Clock, type Match, type MatchSession, Phase } from "@yearworm/client";
import { cardOf, hasClock } from "./view.ts";

const KEY = "yearworm.hold";
const RETRY_MS = 500;

/** What outlives a reload. */
interface Memory {
  matchId?: string;
  /** Whether the pause in force is this guard's, and not a break. */
  holding?: boolean;
  /** The version after its last move. */
  version?: number;
  /** The card that goes on without sound from here. */
  waived?: string;
}

export class ClockGuard {
  private memory: Memory;
  private moving?: "pause" | "resume";

  constructor(
    private readonly matchId: string,
    private readonly onChange: () => void,
  ) {
    const memory: Memory = JSON.parse(localStorage.getItem(KEY) ?? "{}");
    this.memory = memory.matchId === matchId ? memory : {};
  }

  get isHolding() {
    return Boolean(this.memory.holding) || this.moving === "pause";
  }

  /** Lets the clock run, as when someone plays the song from its QR code. */
  waive(view: Match) {
    this.remember({ waived: cardOf(view) });
  }

  /** Call it whenever the view or the sound has changed. */
  follow(session: MatchSession, isSilent: boolean) {
    const { view } = session;
    const { holding, version = 0 } = this.memory;
    if (this.moving || view.version < version) return;
    // Someone has resumed by hand.
    if (holding && !view.paused) return this.remember({ holding: false, waived: cardOf(view) });
    const isUnfair =
      isSilent &&
      (view.phase === Phase.LISTENING || view.phase === Phase.PLACED) &&
      hasClock(view, Clock.PREVIEW, Clock.TURN) &&
      this.memory.waived !== cardOf(view);
    if (isUnfair && !view.paused) void this.move(session, "pause");
    if (!isUnfair && holding) void this.move(session, "resume");
  }

  private async move(session: MatchSession, kind: "pause" | "resume") {
    this.moving = kind;
    try {
      const { match } = await session.move(kind === "pause" ? { pause: {} } : { resume: {} });
      this.remember({ holding: kind === "pause", version: match?.version });
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.moving = undefined;
    this.onChange();
  }

  private remember(change: Memory) {
    this.memory = { ...this.memory, ...change, matchId: this.matchId };
    localStorage.setItem(KEY, JSON.stringify(this.memory));
    this.onChange();
  }
}
