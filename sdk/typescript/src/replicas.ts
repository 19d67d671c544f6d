const AVOID_FAILED_MS = 60_000;

/** The match that a request is about, if its id is fit for a header and a URL. */
export function matchOf(request: object): string | undefined {
  const id = "matchId" in request ? `${request.matchId}` : "";
  return /^[0-9a-f]{8}[-0-9a-f]{28}$/i.test(id) ? id : undefined;
}

/** How much a match prefers the replica at `position`. docs/api.md has the formula. */
function score(matchId: string, position: number): number {
  let mixed = Number.parseInt(matchId.slice(0, 8), 16) + Math.imul(position, 0x9e3779b9);
  for (let round = 0; round < 2; round++) mixed = Math.imul(mixed ^ (mixed >>> 16), 0x45d9f3b);
  return mixed >>> 0;
}

/** The URLs of one service, and which of them have failed. Its calls and watches share one. */
export class Replicas {
  readonly #urls: string[];
  /** When each URL last failed. The one that failed longest ago, or never, comes first. */
  readonly #failures: Map<string, number>;

  /** `option` is the name under which the caller gave the URLs. */
  constructor(option: string, urls: string | readonly string[]) {
    this.#urls = [urls].flat().map((url) => {
      if (!/^https?:\/\/[^/]/i.test(url)) {
        throw new TypeError(
          `"${option}" takes the URL of an HTTP port, such as http://127.0.0.1:7412, not "${url}".`,
        );
      }
      return new URL(url).href.replace(/\/+$/, "");
    });
    this.#urls = [...new Set(this.#urls)];
    if (this.#urls.length === 0) throw new TypeError(`"${option}" needs at least one URL.`);
    this.#failures = new Map(this.#urls.map((url) => [url, -Infinity]));
  }

  /**
   * A match's calls go to the URL that it hashes to, unless that has failed lately. Other calls
   * stay with one URL until it fails.
   */
  choose(matchId?: string): string {
    const now = performance.now();
    const ranked = matchId
      ? [...this.#urls.entries()].sort(([a], [b]) => score(matchId, b) - score(matchId, a))
      : [];
    const healthy = ranked.find(
      ([, url]) => now - (this.#failures.get(url) ?? 0) > AVOID_FAILED_MS,
    );
    return healthy?.[1] ?? ([...this.#failures.keys()][0] as string);
  }

  /** Makes calls go elsewhere. */
  leave(url: string): void {
    this.#failures.delete(url);
    this.#failures.set(url, performance.now());
  }
}
