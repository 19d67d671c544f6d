// The lobby's settings. Each field changes the lobby as soon as it is set, and shows what is in force.
import { NameRule, Phase, type Settings } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { repeat } from "lit-html/directives/repeat.js";
import { listDecks, yearworm } from "../api.ts";
import { mayAddSongs } from "../library.ts";
import type { Room } from "../match/room.ts";
import { explain, settingLabel } from "../refusals.ts";
import { t } from "../words.ts";
import { showLibrary } from "./library.ts";
import { BUILT_IN_DECK, deckLabel, MODES, tagLabel } from "./summary.ts";

const NUMBERS = [
  "minYear",
  "maxYear",
  "target",
  "rounds",
  "startingTokens",
  "previewSeconds",
  "challengeWindowSeconds",
  "turnSeconds",
] as const;
const SWITCHES = [
  "excludeExplicit",
  "forgiveTypos",
  "yearToWin",
  "refundWinningChallenge",
  "allowLateJoins",
  "hostOnlyFinish",
] as const;
const NOT_IN_TOGETHER = ["challengeWindowSeconds", "refundWinningChallenge"];
const TAGS_OF_A_DECK = 40;

type Name = Exclude<keyof Settings, `$${string}`>;
type Change = Partial<Pick<Settings, Name>>;

const inputOf = (event: Event) => event.target as HTMLInputElement;

async function tagsOf(decks: string[]): Promise<string[]> {
  const described = await Promise.all(decks.map((deck) => yearworm.deck.getDeck({ deck })));
  return described.flatMap(({ tags }) => tags.map(({ tag }) => tag));
}

class SettingsForm {
  private decks: string[] = [];
  private tags: string[] = [];
  /** Numbers as they are typed, until the server has taken them. */
  private readonly drafts = new Map<Name, string>();
  private readonly problems = new Map<Name, string>();
  /** The changes that are on their way, so that a second tick builds on the first. */
  private pending: Change = {};
  private queue = Promise.resolve();
  private isClosed = false;

  constructor(private readonly room: Room) {
    room.run(async () => {
      this.decks = (await listDecks()).map(({ name }) => name);
      await this.listTags();
    });
  }

  view() {
    const applies = (name: string) => !(this.settings.together && NOT_IN_TOGETHER.includes(name));
    const modes = [...MODES].map(
      ([mode, words]) => [mode, words.map((key) => t(key)).join(": ")] as const,
    );
    const rules = [
      [NameRule.NONE, t("rule.none")],
      [NameRule.TITLE_OR_ARTIST, t("rule.either")],
      [NameRule.TITLE_AND_ARTIST, t("rule.both")],
    ] as const;
    const addSongs = () => showLibrary(this.room, (deck) => addDeck(this.room, deck));
    return html`${this.select("mode", modes)} ${this.tick("together")}
      ${this.list("decks", this.decks, deckLabel)}
      ${mayAddSongs() ? this.room.button(t("library"), addSongs) : nothing}
      ${this.list("tags", this.tags, tagLabel)}
      ${NUMBERS.map((name) => (applies(name) ? this.number(name) : nothing))}
      ${this.select("nameBonus", rules)} ${this.select("nameToWin", rules)}
      ${SWITCHES.map((name) => (applies(name) ? this.tick(name) : nothing))}`;
  }

  /** A field's own message goes with the form, so the screen takes it over. */
  close() {
    this.isClosed = true;
    if (this.problems.size > 0) this.room.tell([...this.problems.values()].join(" "));
  }

  private get settings(): Settings {
    const settings = { ...(this.room.live.view.settings as Settings), ...this.pending };
    return settings.decks.length ? settings : { ...settings, decks: [BUILT_IN_DECK] };
  }

  private async listTags() {
    const lists = await Promise.all(this.settings.decks.map((deck) => tagsOf([deck])));
    this.tags = lists.flatMap((tags) => tags.slice(0, TAGS_OF_A_DECK));
  }

  private refuse(name: Name, problem: string) {
    this.problems.set(name, problem);
    if (this.isClosed) this.close();
    this.room.redraw();
  }

  private change(name: Name, value: unknown) {
    const draft = this.drafts.get(name);
    const change: Change = { [name]: value };
    Object.assign(this.pending, change);
    this.problems.delete(name);
    const send = async () => {
      if (change.decks) {
        // A tag that the new decks lack would leave no song.
        const known = await tagsOf(change.decks);
        change.tags = this.settings.tags.filter((tag) => known.includes(tag));
      }
      await this.room.live.updateLobby(change);
      if (this.drafts.get(name) === draft) this.drafts.delete(name);
      if (change.decks) await this.listTags();
    };
    this.queue = this.queue
      .then(send)
      .catch((error) => this.refuse(name, explain(error)))
      .finally(() => {
        if (this.pending[name] === value) delete this.pending[name];
        this.room.redraw();
      });
  }

  private problem(name: Name, more = "") {
    const problem = this.problems.get(name);
    return problem ? html`<small class="problem" role="alert">${problem} ${more}</small>` : nothing;
  }

  private select(
    name: "mode" | "nameBonus" | "nameToWin",
    options: readonly (readonly [number, string])[],
  ) {
    const option = ([value, text]: readonly [number, string]) =>
      html`<option value=${value} .selected=${live(value === this.settings[name])}>${text}</option>`;
    const onChange = (event: Event) => this.change(name, Number(inputOf(event).value));
    return html`<label>${settingLabel(name)}
      <select name=${name} @change=${onChange}>${options.map(option)}</select>${this.problem(name)}
    </label>`;
  }

  private list(name: "decks" | "tags", known: string[], labelOf: (value: string) => string) {
    const toggle = (value: string) => {
      const chosen = this.settings[name];
      const next = chosen.includes(value)
        ? chosen.filter((each) => each !== value)
        : [...chosen, value];
      if (name === "decks" && next.length === 0) this.refuse(name, t("settings.lastDeck"));
      else this.change(name, next);
    };
    const box = (value: string) =>
      html`<label class="tick"><input type="checkbox" name=${name} value=${value}
        .checked=${live(this.settings[name].includes(value))} @change=${() => toggle(value)}
      /><span translate="no">${labelOf(value)}</span></label>`;
    const values = [...new Set([...known, ...this.settings[name]])];
    if (values.length === 0) return nothing;
    return html`<fieldset class="ticks across"><legend>${settingLabel(name)}</legend>
      ${repeat(values, (value) => value, box)} ${this.problem(name)}
    </fieldset>`;
  }

  /** An empty number restores its default. */
  private number(name: (typeof NUMBERS)[number]) {
    const onInput = (event: Event) => this.drafts.set(name, inputOf(event).value);
    const onChange = (event: Event) => {
      const text = inputOf(event).value.trim();
      if (/^\d{0,9}$/.test(text)) this.change(name, text ? Number(text) : undefined);
      else this.refuse(name, t("settings.notANumber", { setting: settingLabel(name) }));
    };
    const inForce = `${this.room.live.view.settings?.[name] ?? ""}`;
    return html`<label>${settingLabel(name)}
      <input name=${name} inputmode="numeric" autocomplete="off" aria-invalid=${this.problems.has(name)}
        .value=${live(this.drafts.get(name) ?? inForce)} @input=${onInput} @change=${onChange} />
      ${this.problem(name, t("settings.inForce", { value: inForce || "–" }))}
    </label>`;
  }

  private tick(name: (typeof SWITCHES)[number] | "together") {
    const onChange = (event: Event) => this.change(name, inputOf(event).checked);
    return html`<label class="tick">
      <input type="checkbox" name=${name} .checked=${live(Boolean(this.settings[name]))} @change=${onChange} />
      <span>${settingLabel(name)} ${this.problem(name)}</span>
    </label>`;
  }
}

/** A deck that the host has just added is one that they want to hear. */
async function addDeck(room: Room, deck: string) {
  const chosen = room.live.view.settings?.decks.filter((each) => each !== BUILT_IN_DECK) ?? [];
  await room.live.updateLobby({ decks: [...new Set([...chosen, deck])], tags: [] });
}

export function showSettings(room: Room) {
  const form = new SettingsForm(room);
  const applies = () => room.live.view.phase === Phase.LOBBY && room.isHost;
  room.ask({
    title: t("settings"),
    content: () => form.view(),
    wide: true,
    applies,
    onClose: () => form.close(),
  });
}
