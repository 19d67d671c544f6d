// Plays the card in play. Safari lets an element play by itself only after a tap has touched it,
// so the page keeps one audio element, and changes its source.
import { Clock, type GetMediaResponse, type MatchSession } from "@yearworm/client";
import { apiUrl } from "../api.ts";
import { chime } from "./chime.ts";
import { cardOf, hasClock, isAudible } from "./view.ts";

/** Why a song cannot be heard. */
export type Trouble = "slow" | "blocked" | "none" | "outage" | "broken";
type Sound = Trouble | "off" | "loading" | "playing" | "paused" | "break" | "ended";

const TROUBLES: Sound[] = ["slow", "blocked", "none", "outage", "broken"];
const SLOW_MS = 5000;
// A shorter gap in a song is not worth a pause.
const GAP_MS = 500;

const audio = document.body.appendChild(new Audio());
addEventListener("click", () => audio.src || audio.load(), { once: true, capture: true });

/** A clip is on the page's own server too, whatever address the server believes that it has. */
const addressIn = ({ previewUrl, previewIsClip }: GetMediaResponse) =>
  previewIsClip ? apiUrl() + previewUrl.slice(previewUrl.lastIndexOf("/clip/")) : previewUrl;

export class Speaker {
  sound: Sound = "off";
  /** The server's last answer about this card. */
  media?: GetMediaResponse;
  private card = "";
  private tries = 0;
  private timer = 0;

  constructor(private readonly onChange: () => void) {
    audio.onplaying = () => this.set("playing");
    audio.onpause = () => this.sound === "playing" && !audio.ended && this.set("paused");
    audio.onended = () => this.set("ended");
    audio.onerror = () => audio.src && this.set("broken");
    audio.onwaiting = () => this.sound === "playing" && this.setLater("slow", GAP_MS);
  }

  get trouble(): Trouble | undefined {
    return TROUBLES.includes(this.sound) ? (this.sound as Trouble) : undefined;
  }

  /** Whether the song should be heard now, and is not. */
  get isSilent() {
    return this.trouble !== undefined || this.sound === "loading" || this.sound === "paused";
  }

  /** Call it for each view. It starts a new card if `wanted`, and stops one that is over. */
  follow(session: MatchSession, wanted: boolean, inBreak: boolean) {
    const { view } = session;
    const card = `${cardOf(view)}/${isAudible(view)}/${wanted}`;
    if (card !== this.card) {
      this.stop();
      this.card = card;
    }
    if (!isAudible(view)) return;
    audio.loop = hasClock(view, Clock.PREVIEW);
    if (inBreak && this.sound === "playing") {
      this.set("break");
      audio.pause();
    }
    if (inBreak) return;
    if (this.sound === "break") this.play();
    if (this.sound === "off" && wanted) void this.load(session);
  }

  /** What the button beside the song does: pause, go on, or try again. */
  toggle(session: MatchSession) {
    if (this.sound === "playing") audio.pause();
    else if (["paused", "blocked", "ended"].includes(this.sound)) this.play();
    else void this.load(session);
  }

  test() {
    audio.loop = false;
    audio.src = URL.createObjectURL(chime());
    this.play();
  }

  stop() {
    this.tries++;
    this.media = undefined;
    this.set("off");
    audio.removeAttribute("src");
    audio.load();
  }

  // A preview's address expires, so each try asks for a new one.
  private async load(session: MatchSession) {
    this.stop();
    const { tries } = this;
    this.set("loading");
    this.setLater("slow", SLOW_MS);
    const media = await session.media().catch(() => undefined);
    if (tries !== this.tries) return;
    this.media = media;
    if (!media || media.previewUnavailable) return this.set("outage");
    if (!media.previewUrl) return this.set("none");
    audio.src = addressIn(media);
    this.play();
  }

  // After a reload, the browser plays nothing until the next tap.
  private play() {
    audio.play().catch((error) => error.name === "NotAllowedError" && this.set("blocked"));
  }

  private set(sound: Sound) {
    clearTimeout(this.timer);
    if (sound === this.sound) return;
    this.sound = sound;
    this.onChange();
  }

  private setLater(sound: Sound, ms: number) {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.set(sound), ms);
  }
}
