// QR codes and previews, each fetched once and drawn when it arrives.
import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { keyed } from "lit-html/directives/keyed.js";
import { until } from "lit-html/directives/until.js";
import { deck, game, send } from "./api.ts";
import { QrFormat } from "./gen/yearworm/deck/v1/deck_service_pb.ts";
import type { Session } from "./session.ts";

function once(key: string, load: () => Promise<unknown>, failure: string) {
  const sorry = () => html`<p class="dim">${failure}</p>`;
  return keyed(key, html`${guard([key], () => until(load().catch(sorry), nothing))}`);
}

export function qrCode(payload: string, description: string) {
  const load = async () => {
    const { code } = await send("", (options) =>
      deck.renderQr({ payload, format: QrFormat.SVG }, options),
    );
    if (code.case !== "svg") throw new Error("The answer is not an SVG.");
    const source = `data:image/svg+xml,${encodeURIComponent(code.value)}`;
    return html`<img class="qr" alt=${description} src=${source} />`;
  };
  return once(payload, load, "The QR code did not load. Reload the page.");
}

export function preview({ matchId, accessToken }: Session, draw: number) {
  const failure = "No preview of this one. Scan the card to play it.";
  const load = async () => {
    const { previewUrl } = await send(accessToken, (options) =>
      game.getMedia({ matchId, draw }, options),
    );
    // After a reload the browser may refuse to autoplay, hence the controls.
    return previewUrl
      ? html`<audio src=${previewUrl} autoplay controls controlslist="nodownload"></audio>`
      : html`<p class="dim">${failure}</p>`;
  };
  return once(`${matchId}/${draw}`, load, failure);
}
