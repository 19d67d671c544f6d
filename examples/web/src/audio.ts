// Plays the card in play. Safari lets an element play by itself only after a tap has touched it,
// so the page keeps one audio element, and changes its source.
import { type Match, type MatchSession, Phase } from "@yearworm/client";

export type Sound = "off" | "loading" | "playing" | "paused" | "none" | "broken";

const audio = document.body.appendChild(new Audio());
addEventListener("click", () => audio.src || audio.load(), { once: true, capture: true });

export class Speaker {
  sound: Sound = "off";
  /** Who made the audio, if they ask to be named. */
  credit = "";
  /** The match and the draw that `sound` is about. */
  private card = "";

  constructor(private readonly redraw: () => void) {
    audio.onplaying = () => this.set("playing");
    audio.onpause = () => this.sound === "playing" && this.set("paused");
    audio.onerror = () => audio.src && this.set("broken");
  }

  /** Call it for each view. It starts a new card if `wanted`, and stops one that is over. */
  follow(session: MatchSession, wanted: boolean) {
    const { view } = session;
    const card = isAudible(view) ? `${view.matchId}/${view.turn?.draw}` : "";
    if (card === this.card) return;
    this.stop();
    this.card = card;
    if (card && wanted) void this.load(session);
  }

  toggle(session: MatchSession) {
    if (this.sound === "playing") audio.pause();
    else if (this.sound === "paused") this.play();
    else void this.load(session);
  }

  stop() {
    this.sound = "off";
    this.credit = "";
    audio.removeAttribute("src");
    audio.load();
  }

  // A preview's address expires, so each try asks for a new one.
  private async load(session: MatchSession) {
    const { card } = this;
    this.set("loading");
    const media = await session.media().catch(() => undefined);
    if (card !== this.card) return;
    if (!media?.previewUrl) return this.set(media ? "none" : "broken");
    this.credit = media.previewCredit;
    audio.src = media.previewUrl;
    this.play();
  }

  // After a reload, the browser plays nothing until the next tap.
  private play() {
    audio.play().catch((error) => error.name === "NotAllowedError" && this.set("paused"));
  }

  private set(sound: Sound) {
    this.sound = sound;
    queueMicrotask(this.redraw);
  }
}

export const isAudible = ({ turn, phase, finished, paused }: Match) =>
  Boolean(turn?.qrPayload || turn?.qrPayloadIsSearch) &&
  !(turn?.result || phase === Phase.TIMED_OUT || finished || paused);
