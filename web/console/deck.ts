// One deck: its songs, those that are held back, and its reports.
import { type Report, type Song, type SongFigures, SongProblem } from "@yearworm/client";
import { html } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { go, onSubmit, type Page, type Place } from "./frame.ts";
import { button, count, field, guarded, link, pager, table, timeOf } from "./parts.ts";
import { server } from "./session.ts";

const PAGE_SIZE = 50;

// Later pages are of the revision that the first one had, so the changes made here are put in.
const changed = new Map<bigint, Song | undefined>();

async function update(
  deck: string,
  songId: bigint,
  fields: Partial<Pick<Song, "title" | "artist" | "year">>,
  paths: string[],
) {
  const { song } = await server.deck.updateSong({
    deck,
    song: { songId, ...fields },
    updateMask: { paths },
  });
  changed.set(songId, song);
}

const share = (part = 0n, whole = 0n) => (whole ? `${count(part)} of ${count(whole)}` : "");

const yearIn = (text = "") => {
  if (/^\d{4}$/.test(text)) return Number(text);
  throw new Error("Give the year in four digits.");
};

/** Only what was changed is sent, since a field that is set counts as corrected from then on. */
async function saveSong(deck: string, song: Song, { title, artist, year }: Record<string, string>) {
  const given = { title, artist, year: yearIn(year) };
  const paths = (["title", "artist", "year"] as const).filter((name) => given[name] !== song[name]);
  if (paths.length === 0) return "Nothing was changed.";
  await update(deck, song.songId, given, paths);
  return `“${title}” is saved.`;
}

function editor(deck: string, song: Song) {
  const { songId, title, artist, year } = song;
  const remove = async () => {
    await server.deck.deleteSong({ deck, songId });
    changed.set(songId, undefined);
    return `“${title}” is removed.`;
  };
  return keyed(
    `${songId} ${title} ${artist} ${year}`,
    html`<details class="editor">
      <summary>Edit</summary>
      <form @submit=${onSubmit((fields) => saveSong(deck, song, fields))}>
        ${field("Title", "title", title)} ${field("Artist", "artist", artist)} ${field("Year", "year", year)}
        <button class="primary">Save</button>
      </form>
      ${guarded("Remove the song", "It is no longer dealt.", remove)}
    </details>`,
  );
}

function songRow(deck: string, song: Song, figures: SongFigures | undefined) {
  const { songId, title, artist, year, yearDoubt } = song;
  const confirm = async () => {
    await update(deck, songId, { year }, ["year"]);
    return `“${title}” is dealt from now on.`;
  };
  return [
    title,
    artist,
    yearDoubt
      ? html`${year} <p class="problem">${yearDoubt}</p> ${button(`Confirm ${year}`, confirm)}`
      : year,
    share(figures?.placedRight, figures?.placed),
    share(figures?.namedRight, figures?.named),
    editor(deck, song),
  ];
}

async function songsView(deck: string, place: Place) {
  const { songs, figures, nextPageToken } = await server.deck.listSongs({
    deck,
    query: place.query,
    songKey: place.key,
    onlyHeldBack: place.show === "held",
    withFigures: true,
    pageSize: PAGE_SIZE,
    pageToken: place.from,
  });
  if (!place.from) changed.clear();
  const rows = songs.flatMap((listed, index) => {
    const song = changed.has(listed.songId) ? changed.get(listed.songId) : listed;
    return song ? [songRow(deck, song, figures[index])] : [];
  });
  const search = onSubmit(({ query }) => go({ page: "deck", deck, show: place.show, query }));
  return html`<form class="row" @submit=${search}>
      ${field("Words of a title or an artist", "query", place.query)} <button>Search</button>
    </form>
    ${table("Songs", ["Title", "Artist", "Year", "Placed right", "Named right", "Change"], rows, "There is no such song.")}
    ${pager(place, nextPageToken)}`;
}

function reportRow(deck: string, report: Report) {
  const { reportId, song, suggestion, figures, byHost } = report;
  // Both services number the problems alike.
  const problem: number = report.problem;
  const accept = async ({ title, artist, year }: Record<string, string>) => {
    const right = problem === SongProblem.WRONG_YEAR ? { year: yearIn(year) } : { title, artist };
    await server.deck.acceptReport({ deck, reportId, suggestion: right });
    return `The report on “${song?.title}” is accepted.`;
  };
  const dismiss = () =>
    server.deck.dismissReport({ deck, reportId }).then(() => "The report is closed.");
  const answer =
    problem === SongProblem.WONT_PLAY
      ? html`It won’t play. <button class="primary">Remove the song</button>`
      : html`${
          problem === SongProblem.WRONG_YEAR
            ? field("The right year", "year", suggestion?.year || "")
            : html`${field("The right title", "title", suggestion?.title)}
                ${field("The right artist", "artist", suggestion?.artist)}`
        } <button class="primary">Accept</button>`;
  return [
    html`<b>${song?.title}</b> by ${song?.artist}, ${song?.year}`,
    `${count(report.count)}${byHost ? ", with a host" : ""}`,
    timeOf(report.updateTime),
    share(figures?.placedRight, figures?.placed),
    keyed(
      reportId,
      html`<form class="row" @submit=${onSubmit(accept)}>${answer} ${button("Dismiss", dismiss)}</form>`,
    ),
  ];
}

async function reportsView(deck: string, place: Place) {
  const request = { deck, pageSize: PAGE_SIZE, pageToken: place.from };
  const { reports, nextPageToken } = await server.deck.listReports(request);
  const rows = reports.map((report) => reportRow(deck, report));
  return html`${table("Reports", ["Song", "Reports", "Latest", "Placed right", "What they say"], rows, "There are no open reports.")}
    ${pager(place, nextPageToken)}`;
}

export const deckPage: Page = async (place) => {
  const { deck = "", show = "" } = place;
  const [about, list] = await Promise.all([
    server.deck.getDeck({ deck }),
    (show === "reports" ? reportsView : songsView)(deck, place),
  ]);
  const tab = (value: string, label: string) =>
    value === show && !place.key
      ? html`<b>${label}</b>`
      : link({ page: "deck", deck, show: value }, label);
  const erase = () => server.deck.deleteDeck({ deck }).then(() => go({ page: "decks" }));
  return html`<h1>${about.deck?.name}</h1>
    <nav class="row" aria-label="Parts of the deck">
      ${tab("", `Songs (${count(about.deck?.songCount ?? 0)})`)}
      ${tab("held", `Held back (${count(about.heldBackSongs)})`)} ${tab("reports", "Reports")}
    </nav>
    ${list}
    ${guarded("Delete the deck", "Running matches play on. No new one can use it.", erase)}`;
};
