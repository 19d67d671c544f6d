// The ways into a match: open a table or a lobby, join by code, take over a seat, or come back.
import { html, nothing } from "lit-html";
import { deckNames, explain, yearworm } from "./api.ts";
import { forget, group, hasGroup } from "./group.ts";
import { addressOf, enter, savedMatches } from "./saved.ts";
import { MODES } from "./wording.ts";

const namesIn = (text: string) =>
  text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);

export class Home {
  private decks = ["builtin"];
  private error = "";
  private busy = false;
  private seats = 0;
  private forgotten = false;

  constructor(
    private readonly address: URLSearchParams,
    private readonly redraw: () => void,
  ) {
    if (address.has("token")) void this.takeOverSeat().catch((error) => this.fail(error));
    else if (!address.has("join")) void this.listDecks().catch((error) => this.fail(error));
  }

  view() {
    // A link has the code's long form, which begins with the short one.
    const link = this.address.get("join") ?? "";
    const code = link.split("-").slice(0, 2).join("-");
    const earlier = savedMatches()
      .filter((each) => !code || each.joinCode === code)
      .slice(0, code ? 3 : 5);
    return html`<main class="home">
      <h1 class="logo">Yearworm</h1>
      <p class="dim">Hear a song. Guess when it came out. Build your timeline.</p>
      ${earlier.map(
        (each) =>
          html`<a href=${addressOf(each)}>Back to ${each.joinCode} as ${each.name || "the table"}</a>`,
      )}
      <div class="forms">${code ? nothing : this.createForm()} ${this.joinForm(code, link)}</div>
      ${this.error ? html`<p class="banner" role="alert">${this.error}</p>` : nothing}
    </main>`;
  }

  private createForm() {
    const create = async (field: (name: string) => string) => {
      const settings = {
        mode: Number(field("mode")),
        target: Number(field("target")),
        decks: [field("deck")],
        allowLateJoins: true,
      };
      const playerNames = namesIn(field("players"));
      enter(await yearworm.createMatch({ settings, playerNames, group: group() }));
    };
    const onNames = (event: Event) => {
      this.seats = namesIn((event.target as HTMLInputElement).value).length;
      this.redraw();
    };
    return html`<form class="panel" @submit=${this.submit(create)}>
      <h2>Start a match</h2>
      <label>Who plays on this device?
        <input name="players" placeholder="Ann, or Ann, Bo, Cy" autocomplete="off" @input=${onNames} />
        <small class="dim">Nobody: it is the TV. One name: others join with their phones. Several: pass it round.</small>
      </label>
      <label>Mode
        <select name="mode">
          ${[...MODES.keys()].map(
            (mode) => html`<option value=${mode}>${MODES.get(mode)?.join(": ")}</option>`,
          )}
        </select>
      </label>
      <label>Deck
        <select name="deck">${this.decks.map((name) => html`<option value=${name}>${name}</option>`)}</select>
      </label>
      <label>Cards to win <input name="target" type="number" value="10" required /></label>
      <button class="primary" ?disabled=${this.busy}>${this.seats ? "Open a lobby" : "Open a table"}</button>
      ${this.memory()}
    </form>`;
  }

  private memory() {
    if (this.forgotten)
      return html`<p class="dim" role="status">Forgotten. Any song may come next.</p>`;
    const forgetSongs = async () => {
      if (!confirm("Forget which songs were played on this screen?")) return;
      await forget();
      this.forgotten = true;
      this.error = "";
      this.redraw();
    };
    const onClick = () => forgetSongs().catch((error) => this.fail(error));
    return html`<p class="dim">Songs that this screen has played are dealt last.</p>
      ${hasGroup() ? html`<button type="button" @click=${onClick}>Forget them</button>` : nothing}`;
  }

  private joinForm(code: string, link: string) {
    const join = async (field: (name: string) => string) => {
      const typed = field("code") === code ? link : field("code");
      enter(await yearworm.joinMatch(typed, namesIn(field("name")), { team: field("team") }));
    };
    return html`<form class="panel" autocomplete="off" @submit=${this.submit(join)}>
      <h2>Join a match</h2>
      <label>Match code <input name="code" value=${code} autocapitalize="characters" required /></label>
      <label>Your name <input name="name" placeholder="Leave empty to watch" />
        <small class="dim">To share this phone, put commas between the names.</small>
      </label>
      <label>Team <input name="team" placeholder="Leave empty to play alone" /></label>
      <button class="primary" ?disabled=${this.busy}>Join</button>
    </form>`;
  }

  private submit(action: (field: (name: string) => string) => Promise<void>) {
    return (event: SubmitEvent) => {
      event.preventDefault();
      const data = new FormData(event.target as HTMLFormElement);
      this.busy = true;
      this.error = "";
      this.redraw();
      action((name) => String(data.get(name)).trim()).catch((error) => this.fail(error));
    };
  }

  private fail(error: unknown) {
    this.busy = false;
    this.error = explain(error);
    this.redraw();
  }

  private async listDecks() {
    this.decks = [...new Set([...this.decks, ...(await deckNames())])];
    this.redraw();
  }

  private async takeOverSeat() {
    const matchId = this.address.get("match") ?? "";
    const accessToken = this.address.get("token") ?? "";
    enter(await yearworm.openMatch({ matchId, accessToken }));
  }
}
