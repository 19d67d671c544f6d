// Where the party's host installs packs and uploads a playlist.
import { type ImportReport, Refusal } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { listDecks } from "../api.ts";
import { importPlaylist, installPack, listPacks, type PackList } from "../library.ts";
import { explain, hasReason } from "../refusals.ts";
import type { Screen } from "../screen.ts";
import { t } from "../words.ts";

const SKIPPED_SHOWN = 20;

/** The file's name, as far as a deck's may be like it. */
const deckNameOf = ({ name }: File) =>
  [...name.replace(/\.[^.]*$/, "").replace(/[,\p{Cc}]/gu, " ")].slice(0, 64).join("").trim() ||
  "playlist";

/** What the server says about a file names its rows and columns, and is in English. */
const details = (lines: string[]) =>
  lines.length
    ? html`<details><summary>${t("library.details")}</summary>
        ${lines.map((line) => html`<p class="dim" lang="en">${line}</p>`)}
      </details>`
    : nothing;

function reportView(deck: string, { imported, skipped, doubtfulYears, warnings }: ImportReport) {
  const lines = [
    ...warnings.filter(({ row }) => row === 0).map(({ message }) => message),
    ...skipped.slice(0, SKIPPED_SHOWN).map(({ row, reason }) => `Row ${row}: ${reason}`),
  ];
  return html`<p>${t("library.imported", { deck, count: imported })}
      ${skipped.length ? t("library.skipped", { count: skipped.length }) : nothing}
      ${doubtfulYears.length ? t("news.heldBack", { count: doubtfulYears.length }) : nothing}</p>
    ${details(lines)}`;
}

/** `onAdded` gets the name of each new deck. */
export function showLibrary(screen: Screen, onAdded: (deck: string) => unknown) {
  let list: PackList | undefined;
  let installed: string[] = [];
  let outcome = (): unknown => nothing;

  const add = (deck: string, work: () => Promise<unknown>, ifTaken?: () => void) => {
    outcome = () => html`<p>${t("library.working", { deck })}</p>`;
    screen.run(async () => {
      try {
        const report = await work();
        outcome = () => report;
        installed.push(deck);
        await onAdded(deck);
      } catch (error) {
        const isTaken = ifTaken && hasReason(error, "DECK_EXISTS");
        const said = error instanceof Refusal && error.message && !isTaken ? [error.message] : [];
        outcome = () => html`<p class="problem">${explain(error)}</p>
          ${isTaken ? screen.button(t("library.replace"), ifTaken) : details(said)}`;
      }
    });
  };
  const install = (deck: string) =>
    add(deck, () => installPack(deck).then(() => html`<p>${t("library.installed", { deck })}</p>`));
  const upload = (file: File, replace: boolean) => {
    const deck = deckNameOf(file);
    const work = async () => {
      const { report } = await importPlaylist(deck, file, replace);
      return report ? reportView(deck, report) : nothing;
    };
    add(deck, work, () => upload(file, true));
  };
  const onFile = (event: Event) => {
    const input = event.target as HTMLInputElement;
    if (input.files?.[0]) upload(input.files[0], false);
    input.value = "";
  };
  const pack = ({ name, about, songs }: PackList["packs"][number]) =>
    html`<div class="pack">
      <p><b translate="no">${name}</b> <small class="dim"><span lang="en">${about}</span> ·
        ${t("songs", { count: songs })}</small></p>
      ${
        installed.includes(name)
          ? html`<span role="img" aria-label=${t("library.installed", { deck: name })}>✓</span>`
          : screen.button(t("library.install"), () => install(name))
      }
    </div>`;

  const content = () =>
    html`<div class="outcome across" role="status">${outcome()}</div>
      <label class="across">${t("library.upload")}
        <input type="file" ?disabled=${screen.isBusy} @change=${onFile} />
        <small class="dim">${t("library.uploadHint")}</small>
      </label>
      <h3 class="across">${t("library.packs")}</h3>
      ${list?.packs.map(pack)}
      <small class="across dim" lang="en">${list?.credit} · ${list?.licence}</small>`;
  screen.run(async () => {
    installed = (await listDecks()).map(({ name }) => name);
    list = await listPacks();
    screen.ask({ title: t("library"), content, wide: true });
  });
}
