// The server, as the SDK presents it.
import { type Deck, Yearworm } from "@yearworm/client";

/** The file settings.json, which the game service writes. docs/party.md describes it. */
interface PageSettings {
  apiUrl?: string;
  /** Everyone who loads the page can read this, so it is never an app's secret key. */
  appKey?: string;
  webUrl?: string;
  hasLibrary?: boolean;
}

export let settings: PageSettings = {};
export let yearworm: Yearworm;

export const apiUrl = () =>
  (settings.apiUrl || new URL(".", location.href).href).replace(/\/$/, "");

/** Tries until it has the file. A missing one is empty. */
export async function fetchJson<Contents>(name: string): Promise<Partial<Contents>> {
  for (;;) {
    try {
      const response = await fetch(name);
      return response.status === 404 ? {} : await response.json();
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

export async function connect() {
  settings = await fetchJson<PageSettings>("settings.json");
  yearworm = new Yearworm({ game: apiUrl(), appKey: settings.appKey || undefined });
}

export async function listDecks(): Promise<Deck[]> {
  return (await yearworm.deck.listDecks({ pageSize: 1000 })).decks;
}
