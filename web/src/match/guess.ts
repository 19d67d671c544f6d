// Keeps a seat's guess on the server equal to its boxes, here and on team-mates' phones.
import { Clock, GuessField, type Match, MoveKind } from "@yearworm/client";
import { yearworm } from "../api.ts";
import { explain, hasReason, mayPass } from "../refusals.ts";
import { Field, IN_USE_MS } from "./field.ts";
import type { Room } from "./room.ts";
import { allowed, cardOf, endOf, needsName, playerAt } from "./view.ts";

const FIELDS = { title: GuessField.TITLE, artist: GuessField.ARTIST, year: GuessField.YEAR };
export type FieldName = keyof typeof FIELDS;
const NAMES = Object.keys(FIELDS) as FieldName[];

// A card takes only so many guesses. So one is sent when the typing stops, or has gone on for a
// while, which is shorter where team-mates look on. At the end of a clock, each key is sent.
const QUIET_MS = 500;
const LONGEST_WAIT_MS = { alone: 3000, team: 500 };
const LAST_MOMENTS_MS = 2500;
const RETRY_MS = 1000;

const guessOf = (textOf: (name: FieldName) => string) => ({
  title: textOf("title"),
  artist: textOf("artist"),
  year: Number(textOf("year")),
});

/** One seat's guess at one card. A challenger's is not sent from here, but with their slot. */
export class Guess {
  readonly fields = { title: new Field(false), artist: new Field(false), year: new Field(true) };
  /** Whether the seat has a guess from before this device took it over, which it may not see. */
  hasUnseen = false;
  private sending?: Promise<void>;
  /** The version of the match that the fields' `stored` is from. 0: none yet. */
  private version = 0;
  private heardVersion = 0;
  private dueTime = Number.POSITIVE_INFINITY;
  private restUntil = 0;
  private mateTypedTime = 0;
  private shown = "";
  private readonly key: string;

  constructor(
    private readonly room: Room,
    private readonly match: Match,
    private readonly seat: number,
  ) {
    this.key = `yearworm.guess.${room.saved.accessId}.${seat}`;
    const saved = JSON.parse(localStorage.getItem(this.key) ?? "{}");
    if (saved.card !== cardOf(match)) return;
    for (const name of NAMES) if (saved[name]) this.fields[name].restore(saved[name]);
  }

  /** On a device that is passed round, a rival could copy an answer that is worth something. */
  get isSecret() {
    return this.room.seats.length > 1 && (needsName(this.match) || Boolean(this.match.crowd));
  }

  /** What the boxes say. Undefined while they are empty. */
  get typed() {
    const isEmpty = this.all.every(({ value }) => value === "");
    return isEmpty ? undefined : guessOf((name) => this.fields[name].value);
  }

  /** Whether the server has exactly what the boxes show. */
  get isStored() {
    const agrees = (field: Field) => field.value === field.stored && !field.isUnreadable;
    return this.version > 0 && !this.sending && this.room.connected && this.all.every(agrees);
  }

  get mateIsTyping() {
    return Date.now() - this.mateTypedTime < IN_USE_MS;
  }

  type(name: FieldName, text: string) {
    this.fields[name].type(text);
    const wait = LONGEST_WAIT_MS[this.isTeam ? "team" : "alone"];
    this.dueTime = Math.min(this.dueTime, Date.now() + wait);
    this.save();
  }

  /** For when a box loses the focus. */
  sendSoon() {
    if (this.changed.length > 0) this.dueTime = 0;
  }

  /** Takes a view that has the seat's own guess. */
  hear(view: Match) {
    if (!this.isShared || cardOf(view) !== cardOf(this.match)) return;
    if (view.turn?.result || view.version < this.heardVersion) return;
    const guess = playerAt(view, this.seat)?.answer?.guess;
    this.hasUnseen = !guess && allowed(view, MoveKind.WITHDRAW_GUESS, this.seat) !== undefined;
    for (const name of NAMES) {
      const value = `${guess?.[name] || ""}`;
      if (this.fields[name].hear(value) && this.version > 0) this.mateTypedTime = Date.now();
      if (view.version >= this.version) this.fields[name].stored = value;
    }
    this.heardVersion = view.version;
    this.version = Math.max(this.version, view.version);
    this.follow();
  }

  /** Call it often. It sends what is due. */
  tick() {
    this.follow();
    const shown = JSON.stringify([
      this.all.map(({ text }) => text),
      this.isStored,
      this.mateIsTyping,
    ]);
    if (shown !== this.shown) this.room.redraw();
    this.shown = shown;
    const { room } = this;
    const now = Date.now();
    if (this.sending || room.isBusy || !room.connected || now < this.restUntil) return;
    const isQuiet = this.all.every(({ typedTime }) => now - typedTime > QUIET_MS);
    const timeLeft = endOf(room.live.view, Clock.PREVIEW, Clock.TURN) - room.live.serverNow();
    if (!(isQuiet || now > this.dueTime || timeLeft < LAST_MOMENTS_MS)) return;
    this.send().catch((error) => {
      this.restUntil = Date.now() + RETRY_MS;
      if (mayPass(error) || hasReason(error, "MATCH_PAUSED", "STALE_MOVE")) return;
      for (const field of this.all) field.unsent = false;
      room.tell(explain(error));
    });
  }

  /** For the moment before a reveal: what is in the boxes now is what counts. */
  async flush() {
    await this.sending?.catch(() => {});
    for (const field of this.all) field.unsent ||= field.isInUse && field.value !== field.stored;
    await this.send();
  }

  private get all() {
    return Object.values(this.fields);
  }

  private get isShared() {
    return Boolean(this.match.crowd) || this.seat === this.match.activeSeat;
  }

  private get isTeam() {
    return (playerAt(this.match, this.seat)?.members.length ?? 0) > 1;
  }

  private get changed() {
    return NAMES.filter((name) => this.fields[name].wanted !== this.fields[name].stored);
  }

  private follow() {
    if (!this.isShared || this.version === 0 || this.sending) return;
    const hadUnsent = this.all.some(({ unsent }) => unsent);
    for (const field of this.all) field.follow();
    if (hadUnsent && !this.all.some(({ unsent }) => unsent)) this.save();
  }

  private async send() {
    const { view } = this.room.live;
    const mayGuess =
      cardOf(view) === cardOf(this.match) && allowed(view, MoveKind.GUESS, this.seat);
    if (!mayGuess || this.changed.length === 0) return;
    this.dueTime = Number.POSITIVE_INFINITY;
    this.sending = this.sendChanges();
    await this.sending.finally(() => {
      this.sending = undefined;
      this.save();
    });
  }

  // Nothing here is retried, since a guess that arrives late would replace a newer one.
  private async sendChanges() {
    const { room, seat, match, fields } = this;
    const once = { retry: false };
    if (this.isTeam && this.changed.some((name) => !fields[name].isInUse)) {
      const request = { matchId: match.matchId, ownGuess: true };
      const now = await yearworm.game.getMatch(request, { token: room.saved.accessToken, ...once });
      if (now.match) this.hear(now.match);
    }
    const sent = this.changed.map((name) => {
      const { wanted, text } = fields[name];
      return { name, field: fields[name], wanted, text };
    });
    if (sent.length === 0) return;
    for (const { field, wanted } of sent) field.noteSending(wanted);
    const guess = guessOf((name) => fields[name].wanted);
    const guessFields = this.hasUnseen ? [] : sent.map(({ name }) => FIELDS[name]);
    const { match: after } = await room.live
      .move({ guess, guessFields, seat }, match, once)
      .catch((error) => {
        // No field would be left.
        if (!hasReason(error, "BAD_GUESS") || sent.some(({ wanted }) => wanted)) throw error;
        return room.live.move({ withdrawGuess: {}, seat }, match, once);
      });
    for (const { field, text } of sent) field.unsent &&= field.text !== text;
    // Outside Together, only the stream's views have the guess.
    if (after?.crowd) return this.hear(after);
    if (!after || after.version <= this.version) return;
    this.version = after.version;
    for (const { field, wanted } of sent) field.stored = wanted;
  }

  /** What is not on the server yet outlives a reload. */
  private save() {
    const unsent = NAMES.filter((name) => this.fields[name].unsent && !this.isSecret);
    if (unsent.length === 0) return localStorage.removeItem(this.key);
    const entries = unsent.map((name) => {
      const { text, stored } = this.fields[name];
      return [name, { text, stored }];
    });
    const saved = { card: cardOf(this.match), ...Object.fromEntries(entries) };
    localStorage.setItem(this.key, JSON.stringify(saved));
  }
}
