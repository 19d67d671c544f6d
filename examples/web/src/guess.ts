// The boxes for a guess. What they show is what gets judged: they survive a reload, every change
// is sent, and emptying them withdraws the guess.
import { type Match, MoveKind, NameRule } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { Room } from "./room.ts";

const EMPTY = { title: "", artist: "", year: "" };
type Boxes = typeof EMPTY;

export const needsName = ({ settings }: Match) =>
  settings?.nameToWin !== NameRule.NONE || Boolean(settings.yearToWin);

/** One seat's guess at one card. */
export class Draft {
  private boxes = { ...EMPTY };
  /** The boxes as the server last accepted them. Undefined if nothing was ever typed here. */
  private sent?: string;
  private timer = 0;
  private readonly card: string;
  private readonly key: string;

  constructor(
    private readonly room: Room,
    private readonly match: Match,
    private readonly seat: number,
  ) {
    this.card = `${match.matchId}/${match.turn?.draw}`;
    this.key = `yearworm.guess.${room.saved.accessId}.${seat}`;
    const saved = JSON.parse(localStorage.getItem(this.key) ?? "{}");
    if (saved.card === this.card) [this.boxes, this.sent] = [saved.boxes, saved.sent];
  }

  /** Undefined while the boxes are empty. A year counts once it has four digits. */
  get guess() {
    const [title, artist] = [this.boxes.title.trim(), this.boxes.artist.trim()];
    const year = /^[12]\d{3}$/.test(this.boxes.year.trim()) ? Number(this.boxes.year) : 0;
    return title || artist || year ? { title, artist, year } : undefined;
  }

  private get text() {
    return JSON.stringify(this.guess ?? "");
  }

  /** Brings the active player's guess on the server up to date with the boxes. */
  async send() {
    clearTimeout(this.timer);
    const { guess, text, seat, room } = this;
    const { view } = room.live;
    const mayGuess = view.players[seat]?.allowedMoves.some(({ kind }) => kind === MoveKind.GUESS);
    if (!mayGuess || view.turn?.draw !== this.match.turn?.draw) return;
    if (this.sent === undefined || this.sent === text) return;
    // Until the answer comes, the server may have either.
    this.save("unknown");
    await room.live
      .move(guess ? { guess, seat } : { withdrawGuess: {}, seat }, this.match)
      .catch((error) => error.reason === "NOTHING_TO_WITHDRAW" || Promise.reject(error));
    this.save(text);
    room.redraw();
  }

  /** For when a team-mate's guess has replaced this one. */
  clear() {
    this.boxes = { ...EMPTY };
    this.save(undefined);
  }

  view(match: Match) {
    const box = (name: keyof Boxes, label: string) => {
      const onInput = (event: Event) => {
        this.boxes[name] = (event.target as HTMLInputElement).value;
        this.save(this.sent ?? "unknown");
        clearTimeout(this.timer);
        this.timer = window.setTimeout(() => this.room.sendGuess(), 600);
        this.room.redraw();
      };
      return html`<input id=${name} aria-label=${label} placeholder=${label} autocomplete="off"
        maxlength=${name === "year" ? 4 : 200} inputmode=${name === "year" ? "numeric" : "text"}
        .value=${live(this.boxes[name])} @input=${onInput} />`;
    };
    // On a device that is passed round, a rival could copy an answer that wins the card.
    const secret = needsName(match) && this.room.live.mySeats.length > 1;
    return html`<fieldset class=${secret ? "guess secret" : "guess"}>
      <legend>${this.caption(match)}</legend>
      ${box("title", "Title")} ${box("artist", "Artist")}
      ${match.settings?.yearToWin ? box("year", "Year") : nothing}
    </fieldset>`;
  }

  private caption(match: Match) {
    if (this.seat !== match.activeSeat) return "Name it too, to win the card";
    if (this.guess) return this.sent === this.text ? "Your guess is in ✓" : "Sending your guess…";
    if (match.turn?.hasGuess && this.sent === undefined)
      return "A guess from another device is in. Typing replaces it.";
    return `Name it ${needsName(match) ? "to win the card" : "for a token (optional)"}`;
  }

  private save(sent: string | undefined) {
    this.sent = sent;
    localStorage.setItem(this.key, JSON.stringify({ card: this.card, boxes: this.boxes, sent }));
  }
}
