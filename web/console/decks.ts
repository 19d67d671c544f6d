// The list of decks, and uploading a playlist.
import type { Deck, ImportReport } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { onSubmit, type Page } from "./frame.ts";
import { count, field, link, pager, table, tick, timeOf } from "./parts.ts";
import { server, session } from "./session.ts";

const MAX_FILE_BYTES = 64 * 2 ** 20;
const REMARKS_SHOWN = 200;

function reportView(deck: string, report: ImportReport, isTrial: boolean) {
  const { imported, duplicates, skipped, doubtfulYears, mendedYears, warnings, readAs } = report;
  const remarks = [
    ...warnings.map(({ row, message }) => [row || "", "note", "", message]),
    ...skipped.map(({ row, title, reason }) => [row, "skipped", title, reason]),
    ...doubtfulYears.map(({ row, title, reason }) => [row, "held back", title, reason]),
    ...mendedYears.map(({ row, title, reason }) => [row, "year mended", title, reason]),
  ];
  const more = remarks.length - REMARKS_SHOWN;
  return html`<p>${isTrial ? html`A trial, with nothing stored` : link({ page: "deck", deck }, deck)}:
      ${count(imported)} songs. Held back: ${count(doubtfulYears.length)}.
      Skipped: ${count(skipped.length)}. Repeats: ${count(duplicates)}.</p>
    <p class="dim">${readAs}</p>
    ${table("Remarks", ["Row", "Outcome", "Song", "Why"], remarks.slice(0, REMARKS_SHOWN), "There are no remarks.")}
    ${more > 0 ? html`<p class="dim">And ${count(more)} more. <code>yearworm deck import</code> lists all.</p>` : nothing}`;
}

async function upload({ name, encoding, replace, trial }: Record<string, string>, form: FormData) {
  const file = form.get("file") as File;
  if (!file.name) throw new Error("Choose a playlist file first.");
  if (file.size > MAX_FILE_BYTES) throw new Error("A playlist may have 64 MiB at most. Split it.");
  const deck = name || file.name.replace(/\.[^.]*$/, "");
  const { report } = await server.deck.importDeck({
    deck,
    file: new Uint8Array(await file.arrayBuffer()),
    options: { encoding },
    replace: !!replace,
    dryRun: !!trial,
  });
  return report && reportView(deck, report, !!trial);
}

/** An app cannot open a shared deck, nor the operator an app's. */
function deckRow({ name, app, songCount, updateTime }: Deck) {
  const isOwn = session?.isOperator === !app;
  const label = isOwn ? link({ page: "deck", deck: name }, name) : name;
  return [label, app || "shared", count(songCount), timeOf(updateTime)];
}

export const decksPage: Page = async (place) => {
  const request = { pageToken: place.from, ofApps: !!place.apps };
  const { decks, nextPageToken } = await server.deck.listDecks(request);
  const other = place.apps
    ? link({ page: "decks" }, "The shared decks")
    : link({ page: "decks", apps: "1" }, "The apps’ decks");
  return html`<h1>Decks</h1>
    <form class="row" @submit=${onSubmit(upload)}>
      <label>A playlist <input type="file" name="file" /></label>
      ${field("The deck’s name, if not the file’s", "name")}
      ${field("Its encoding, if not Unicode", "encoding")}
      ${tick("Replace the deck", "replace")} ${tick("Only try it", "trial")}
      <button class="primary">Upload</button>
    </form>
    ${session?.isOperator ? html`<p>${other}</p>` : nothing}
    ${table("Decks", ["Deck", "Owner", "Songs", "Changed"], decks.map(deckRow), "There are none.")}
    ${pager(place, nextPageToken)}`;
};
