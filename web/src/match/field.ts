// One box of a guess, which team-mates may be typing into on their own phones.

/** A box is in use for this long after a key. */
export const IN_USE_MS = 2500;

const begins = (text: string, start: string) => text.toLowerCase().startsWith(start.toLowerCase());

export class Field {
  /** What the box shows. */
  text = "";
  /** What the server has. */
  stored = "";
  typedTime = 0;
  /** Whether something was typed that the server has not taken. */
  unsent = false;
  /** A team-mate's text that this box has not shown. */
  private rival = "";
  /** Whether that came after the last key. */
  private overtaken = false;
  private heard = "";
  /** What was sent from here, and has not come back. */
  private echoes: string[] = [];

  constructor(private readonly isYear: boolean) {}

  /** The text as a guess. A year counts once it is whole. */
  get value() {
    const text = this.text.normalize().replace(/\s+/g, " ").trim();
    return !this.isYear || /^[12]\d{3}$/.test(text) ? text : "";
  }

  get isUnreadable() {
    return this.value === "" && this.text.trim() !== "";
  }

  get isInUse() {
    return Date.now() - this.typedTime < IN_USE_MS;
  }

  /**
   * What the server should have. The last to type wins, with two exceptions: text that could not
   * be sent gives way to a team-mate's newer text, and a beginning never replaces the whole.
   */
  get wanted() {
    const { value, stored, rival } = this;
    if (!this.isInUse && (!this.unsent || (this.overtaken && stored))) return stored;
    if (rival && begins(rival, value)) return rival;
    return this.unsent || begins(value, stored) ? value : stored;
  }

  type(text: string) {
    this.text = text;
    this.typedTime = Date.now();
    this.unsent = true;
    this.overtaken = false;
  }

  /** Takes up what was typed before a reload, when the server had `stored`. */
  restore({ text, stored }: Pick<Field, "text" | "stored">) {
    this.text = text;
    this.stored = this.heard = stored;
    this.unsent = true;
  }

  noteSending(value: string) {
    this.echoes.push(value);
  }

  /** Takes the value in an update. True if it is a team-mate's change. */
  hear(value: string): boolean {
    if (value === this.heard) return false;
    this.heard = value;
    const own = this.echoes.indexOf(value);
    this.echoes.splice(0, own + 1);
    if (own >= 0) return false;
    this.rival = value;
    this.overtaken = true;
    return true;
  }

  /** Shows the server's text, unless the box is in use or has something to send. */
  follow() {
    if (this.isInUse || this.wanted !== this.stored) return;
    if (this.value !== this.stored) this.text = this.stored;
    this.unsent = this.overtaken = false;
    this.rival = "";
  }
}
