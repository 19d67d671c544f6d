// What all pages share: the address, drawing, and running an action.
import { html, nothing, render } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";

export type Place = Record<string, string | undefined>;
/** Reads what it shows from the server, each time that it is drawn anew. */
export type Page = (place: Place) => Promise<unknown>;

let pageOf: (place: Place) => Page;
let header: () => unknown;
let content: unknown = nothing;
let outcome: unknown = nothing;
let problem = "";
let shownHash = "";
let loads = 0;
let isBusy = false;

const here = (): Place => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function addressOf(place: Place) {
  const given = Object.entries(place).filter((entry): entry is [string, string] => !!entry[1]);
  return `#${new URLSearchParams(given)}`;
}

export function go(place: Place) {
  location.hash = addressOf(place);
}

const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

function draw() {
  render(
    html`${header()}
      <main aria-busy=${isBusy}>
        ${problem ? html`<p class="trouble" role="alert">${problem}</p>` : nothing}
        <div class="outcome" role="status">${outcome}</div>
        ${keyed(shownHash, content)}
      </main>`,
    document.body,
  );
}

/** Of several loads that overlap, the last counts. */
export async function load() {
  const [number, hash] = [++loads, location.hash];
  const loaded = await pageOf(here())(here()).then(
    (page) => ({ page, failure: "" }),
    (error) => ({ page: hash === shownHash ? content : nothing, failure: messageOf(error) }),
  );
  if (number !== loads) return;
  [content, problem, shownHash] = [loaded.page, loaded.failure, hash];
  draw();
}

/** Runs one action at a time. What it gives is shown above the page, which is then read anew. */
export async function act(action: () => Promise<unknown> | unknown) {
  if (isBusy) return;
  isBusy = true;
  draw();
  try {
    outcome = (await action()) ?? nothing;
    await load();
  } catch (error) {
    [outcome, problem] = [nothing, messageOf(error)];
  }
  isBusy = false;
  draw();
  if (problem || outcome !== nothing) scrollTo(0, 0);
}

/** A form's handler. `action` gets its fields, as text and as they came. */
export const onSubmit =
  (action: (fields: Record<string, string>, form: FormData) => Promise<unknown> | unknown) =>
  (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const fields = Object.fromEntries([...form].map(([name, value]) => [name, `${value}`.trim()]));
    void act(() => action(fields, form));
  };

export function start(choose: typeof pageOf, top: typeof header) {
  [pageOf, header] = [choose, top];
  addEventListener("hashchange", () => {
    outcome = nothing;
    void load();
  });
  // A page that shows matches in play keeps itself up to date.
  setInterval(() => {
    if (!document.hidden && !isBusy && document.querySelector(".live")) void load();
  }, 3000);
  void load();
}
