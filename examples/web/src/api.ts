// The server, as the SDK presents it.
import { NoAnswer, Refusal, Yearworm } from "@yearworm/client";

// vite.config.ts sets both lists. An entry may be a path on the page's own server.
const urls = (list: string) => list.split(",").map((url) => new URL(url, location.origin).href);

export const yearworm = new Yearworm({
  game: urls(import.meta.env.VITE_GAME_URLS),
  deck: urls(import.meta.env.VITE_DECK_URLS),
  // Everyone who loads the page can read this, so it must never be the app's secret key.
  appKey: import.meta.env.VITE_PUBLIC_APP_KEY,
});

export async function deckNames(): Promise<string[]> {
  const { decks } = await yearworm.deck.listDecks({ pageSize: 1000 });
  return decks.map(({ name }) => name);
}

/** A sentence for the player. */
export const explain = (error: unknown): string =>
  error instanceof Refusal || error instanceof NoAnswer ? error.message : `That failed: ${error}`;
