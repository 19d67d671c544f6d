import { hostname, networkInterfaces } from "node:os";
import { defineConfig } from "vite";
import { routesTo } from "./services.ts";

const { env } = process;

// A TV page opened as "localhost" must still show phones an address that they can reach.
env.VITE_LAN_HOST ??=
  Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.family === "IPv4" && !each.internal)?.address ?? "localhost";

// With VITE_API_URL, the page calls that URL itself, and nothing is passed on.
const [game, deck] = env.VITE_API_URL ? [] : [routesTo("game"), routesTo("deck")];
env.VITE_GAME_URLS = env.VITE_API_URL || game?.paths.join();
env.VITE_DECK_URLS = env.VITE_API_URL || deck?.paths.join();

const server = {
  host: env.YEARWORM_WEB_HOST ?? "0.0.0.0",
  port: Number(env.YEARWORM_WEB_PORT ?? 7480),
  // Vite serves any IP address, but only the host names that it is told.
  allowedHosts: [env.VITE_LAN_HOST, hostname(), ".local", ".lan"],
  proxy: { ...game?.proxy, ...deck?.proxy },
};

export default defineConfig({ server, preview: server });
