import { networkInterfaces } from "node:os";
import { defineConfig } from "vite";
import { gateway } from "./gateway.ts";

const { env } = process;

// A TV page opened as "localhost" must still show phones an address that they can reach.
env.VITE_LAN_HOST ??=
  Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.family === "IPv4" && !each.internal)?.address ?? "localhost";

const listen = {
  host: env.YEARWORM_WEB_HOST ?? "0.0.0.0",
  port: Number(env.YEARWORM_WEB_PORT ?? 7480),
};
const api = gateway(
  env.YEARWORM_SERVER ?? "127.0.0.1:7410",
  env.YEARWORM_DECK_SERVER ?? "127.0.0.1:7420",
);

export default defineConfig({
  server: listen,
  preview: listen,
  plugins: [
    {
      name: "yearworm-gateway",
      configureServer: (server) => void server.middlewares.use(api),
      configurePreviewServer: (server) => void server.middlewares.use(api),
    },
  ],
});
