// QR codes, which the deck service draws.
import { QrFormat } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { keyed } from "lit-html/directives/keyed.js";
import { until } from "lit-html/directives/until.js";
import { yearworm } from "../api.ts";
import { explain } from "../refusals.ts";

/** Fetched once, and drawn when it arrives. */
export function qrCode(payload: string, description: string) {
  const load = async () => {
    const { code } = await yearworm.deck.renderQr({ payload, format: QrFormat.SVG });
    if (code.case !== "svg") throw new Error("The answer is not an SVG.");
    const source = `data:image/svg+xml,${encodeURIComponent(code.value)}`;
    return html`<img class="qr" alt=${description} src=${source} />`;
  };
  const sorry = (error: unknown) => html`<p class="dim">${explain(error)}</p>`;
  return keyed(payload, html`${guard([payload], () => until(load().catch(sorry), nothing))}`);
}

/** A link for another device, to scan or to copy. */
export const sharedLink = (link: string, advice: string) =>
  html`<p>${advice}</p>
    ${qrCode(link, advice)}
    <input class="link" readonly aria-label=${advice} .value=${link}
      @focus=${(event: Event) => (event.target as HTMLInputElement).select()} />`;
