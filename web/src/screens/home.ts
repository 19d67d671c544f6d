// The ways into a match: open one, join by its code, follow a link, or come back.
import { Mode } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { listDecks, settings, yearworm } from "../api.ts";
import { forget, group, hasGroup } from "../group.ts";
import { keepLibraryKey, mayAddSongs } from "../library.ts";
import { addressOf, enter, type Role, savedMatches } from "../saved.ts";
import { Screen } from "../screen.ts";
import { type Key, t } from "../words.ts";
import { showLibrary } from "./library.ts";
import { BUILT_IN_DECK, deckLabel, MODES, TAG_FOR_CHILDREN } from "./summary.ts";

// No deck has this name, since a deck's name has no comma.
const FOR_CHILDREN = ",children";

const namesIn = (text: string) =>
  text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);

const likelyRole = (): Role => (innerWidth >= 800 ? "table" : "player");

export class Home extends Screen {
  private decks = [BUILT_IN_DECK];
  private readonly chosen = { role: likelyRole() as string, way: "together", deck: BUILT_IN_DECK };

  constructor(
    private readonly address: URLSearchParams,
    redraw: () => void,
  ) {
    super(redraw);
    const {
      host,
      token,
      watch,
      speaker,
      match: matchId = "",
      remote,
    } = Object.fromEntries(address);
    if (host) {
      keepLibraryKey(host);
      history.replaceState(null, "", location.pathname + location.search);
    }
    if (token) {
      const choice = { role: "player", sound: remote ? false : undefined } as const;
      this.run(async () =>
        enter(await yearworm.openMatch({ matchId, accessToken: token }), choice),
      );
    } else if (watch) {
      this.run(async () => enter(await yearworm.openAsViewer(watch), { role: likelyRole() }));
    } else if (speaker) {
      this.run(() => this.offerHostRole(matchId, Number(speaker)));
    } else if (!address.has("join")) {
      void this.listDecks().catch(() => {});
    }
  }

  protected override page() {
    // A link has the code's long form, which begins with the short one.
    const link = this.address.get("join") ?? "";
    const code = link.split("-").slice(0, 2).join("-");
    const earlier = savedMatches()
      .filter(({ joinCode }) => joinCode && (!code || joinCode === code))
      .slice(0, 3);
    const forms = [this.joinForm(code, link), code ? nothing : this.createForm()];
    return html`<main class="home">
      <h1 class="logo" translate="no">Yearworm</h1>
      <p class="dim">${t("home.pitch")}</p>
      ${earlier.map(
        (each) =>
          html`<a href=${addressOf(each)}>${t(each.name ? "home.backAs" : "home.back", { code: each.joinCode, name: each.name })}</a>`,
      )}
      <div class="forms">${forms}</div>
      ${t("home.translated") ? html`<small class="dim">${t("home.translated")}</small>` : nothing}
    </main>`;
  }

  private choice(name: "role" | "way", options: [value: string, label: Key][], legend: Key) {
    const option = ([value, label]: [string, Key]) => {
      const onChange = () => {
        this.chosen[name] = value;
        this.redraw();
      };
      return html`<label class="tick"><input type="radio" name=${name} value=${value}
        .checked=${this.chosen[name] === value} @change=${onChange} /><span>${t(label)}</span></label>`;
    };
    return html`<fieldset><legend>${t(legend)}</legend>${options.map(option)}</fieldset>`;
  }

  private createForm() {
    const { chosen } = this;
    const together = chosen.way === "together";
    const create = async (field: (name: string) => string) => {
      const forChildren = chosen.deck === FOR_CHILDREN;
      const settings = {
        together,
        mode: Number(field("mode")),
        target: Number(field("target")),
        decks: [forChildren ? BUILT_IN_DECK : chosen.deck],
        tags: forChildren ? [TAG_FOR_CHILDREN] : [],
        allowLateJoins: true,
      };
      const playerNames = namesIn(field("players"));
      const session = await yearworm.createMatch({ settings, playerNames, group: group() });
      enter(session, { role: chosen.role as Role });
    };
    const onDeck = (event: Event) => {
      chosen.deck = (event.target as HTMLSelectElement).value;
    };
    const deck = (value: string, label: string) =>
      html`<option value=${value} .selected=${live(value === chosen.deck)}>${label}</option>`;
    const modes = [...MODES].filter(([mode]) => !(together && mode === Mode.CO_OP));
    const names = html`<label>${t("home.yourName")}
      <input name="players" autocomplete="off" required /><small class="dim">${t("home.share")}</small>
    </label>`;
    return html`<form class="panel create" @submit=${this.submit(create)}>
      <h2>${t("home.create")}</h2>
      ${this.choice(
        "role",
        [
          ["table", "home.table"],
          ["player", "home.player"],
        ],
        "home.role",
      )}
      ${chosen.role === "player" ? names : nothing}
      ${this.choice(
        "way",
        [
          ["together", "setting.together"],
          ["turns", "home.turns"],
        ],
        "home.way",
      )}
      <label>${t("setting.mode")}
        <select name="mode">
          ${modes.map(([mode, words]) => html`<option value=${mode}>${words.map((key) => t(key)).join(": ")}</option>`)}
        </select>
      </label>
      <label>${t("setting.target")} <input name="target" type="number" min="2" max="50" value="10" required /></label>
      <label>${t("home.songs")}
        <select name="deck" @change=${onDeck}>
          ${this.decks.map((name) => deck(name, deckLabel(name)))} ${deck(FOR_CHILDREN, t("home.children"))}
        </select>
      </label>
      ${this.libraryEntry()}
      <button class="primary across" ?disabled=${this.isBusy}>${t("home.open")}</button>
      ${hasGroup() ? this.memory() : nothing}
    </form>`;
  }

  private libraryEntry() {
    const choose = async (deck: string) => {
      await this.listDecks();
      this.chosen.deck =
        this.decks.find((each) => each.toLowerCase() === deck.toLowerCase()) ?? deck;
    };
    if (mayAddSongs()) return this.button(t("library"), () => showLibrary(this, choose));
    return settings.hasLibrary
      ? html`<small class="dim">${t("library.hostOnly")}</small>`
      : nothing;
  }

  private memory() {
    const forgetSongs = () => this.run(() => forget().then(() => this.tell(t("home.forgotten"))));
    return html`<small class="dim">${t("home.memory")}</small>
      ${this.button(t("home.forget"), () => this.confirm(t("ask.forget"), forgetSongs))}`;
  }

  private joinForm(code: string, link: string) {
    const join = async (field: (name: string) => string, role: Role) => {
      const typed = field("code") === code ? link : field("code");
      const [names, team] = role === "table" ? [[], ""] : [namesIn(field("name")), field("team")];
      enter(await yearworm.joinMatch(typed, names, { team }), { role });
    };
    return html`<form class="panel" autocomplete="off" @submit=${this.submit(join)}>
      <h2>${t("home.join")}</h2>
      <label>${t("home.code")} <input name="code" value=${code} autocapitalize="characters" required /></label>
      <label>${t("home.yourName")} <input name="name" required />
        <small class="dim">${t("home.share")}</small>
      </label>
      <label>${t("home.team")} <input name="team" /></label>
      <button class="primary" ?disabled=${this.isBusy}>${t("join")}</button>
      <button value="table" formnovalidate ?disabled=${this.isBusy}>${t("home.joinAsTable")}</button>
    </form>`;
  }

  private submit(action: (field: (name: string) => string, role: Role) => Promise<void>) {
    return (event: SubmitEvent) => {
      event.preventDefault();
      const data = new FormData(event.target as HTMLFormElement);
      const role = event.submitter?.getAttribute("value") === "table" ? "table" : "player";
      this.run(() => action((name) => `${data.get(name) ?? ""}`.trim(), role));
    };
  }

  private async listDecks() {
    this.decks = [...new Set([BUILT_IN_DECK, ...(await listDecks()).map(({ name }) => name)])];
    this.redraw();
  }

  /** The host has scanned the code of a TV that wants to play the songs. */
  private async offerHostRole(matchId: string, accessId: number) {
    for (const saved of savedMatches().filter((each) => each.matchId === matchId)) {
      const session = await yearworm.openMatch(saved).catch(() => undefined);
      if (!session?.isHost) continue;
      const handOver = async () => {
        await session.transferHost(accessId);
        enter(session, { role: saved.role });
      };
      return this.confirm(t("ask.handOver"), () => this.run(handOver));
    }
    this.tell(t("speaker.hostOnly"));
  }
}
