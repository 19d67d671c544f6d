// Where the two services are, and the routes by which Vite's server passes the page's calls on.
// Phones then need to reach only that server, and the services need not know the page's origin.
import type { ProxyOptions } from "vite";

const SERVICES = {
  game: {
    variable: "YEARWORM_GAME_URL",
    terminalVariable: "YEARWORM_SERVER",
    usualUrl: "http://127.0.0.1:7412",
    playersCalls: String.raw`yearworm\.game\.v1\.GameService/\w+(\?match=[\w-]+)?`,
  },
  deck: {
    variable: "YEARWORM_DECK_URL",
    terminalVariable: "YEARWORM_DECK_SERVER",
    usualUrl: "http://127.0.0.1:7422",
    playersCalls: String.raw`yearworm\.deck\.v1\.DeckService/(ListDecks|GetDeck|RenderQr)`,
  },
};
type Service = keyof typeof SERVICES;

/** Ends the process with advice if the environment names something that a browser cannot use. */
function urlsOf(service: Service): string[] {
  const { variable, terminalVariable, usualUrl } = SERVICES[service];
  const source = process.env[variable] ? variable : terminalVariable;
  const urls = (process.env[source] || usualUrl).split(",").map((url) => url.trim());
  if (urls.every((url) => /^https?:\/\//.test(url) && URL.canParse(url))) return urls;
  console.error(
    `${source} is "${process.env[source]}", but a browser cannot use a gRPC address.\n` +
      `Set ${variable} to the URL of the ${service} service's HTTP port, such as ${usualUrl}.\n` +
      '"yearworm serve" prints it.',
  );
  process.exit(1);
}

/** Gives each replica a path of its own, such as /game/0, so that the SDK can fail over. */
export function routesTo(service: Service) {
  const paths: string[] = [];
  const proxy: Record<string, ProxyOptions> = {};
  for (const [index, target] of urlsOf(service).entries()) {
    const path = `/${service}/${index}`;
    paths.push(path);
    proxy[`^${path}/${SERVICES[service].playersCalls}$`] = {
      target,
      ws: true,
      rewrite: (full) => full.slice(path.length),
      // The service sees a call from its own host and origin, which it always allows.
      changeOrigin: true,
      headers: { origin: new URL(target).origin },
    };
  }
  return { paths, proxy };
}
