// Tables, fields and buttons. Whatever they are given is shown as text.
import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { timestampMs } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { act, addressOf, type Place } from "./frame.ts";

export const timeOf = (time: Timestamp | undefined) =>
  time ? new Date(timestampMs(time)).toLocaleString("en-GB") : "";

export const count = (number: number | bigint) => number.toLocaleString("en-GB");

/** "TARGET_REACHED" as "target reached", and "matchCreated" as "match created". */
export const inWords = (name = "") =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/_/g, " ")
    .toLowerCase();

export const link = (place: Place, label: unknown) =>
  html`<a href=${addressOf(place)}>${label}</a>`;

export function table(name: string, headings: string[], rows: unknown[][], ifEmpty: string) {
  if (rows.length === 0) return html`<p class="dim">${ifEmpty}</p>`;
  return html`<div class="scroll" tabindex="0" role="region" aria-label=${name}>
    <table class=${name.toLowerCase()}>
      <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
}

/** `place` has the token of the page that is shown, as `from`. The browser's Back goes back. */
export const pager = (place: Place, nextPageToken: string) =>
  html`<p class="row">
    ${place.from ? link({ ...place, from: "" }, "First page") : nothing}
    ${nextPageToken ? link({ ...place, from: nextPageToken }, "Next page") : nothing}
  </p>`;

export const field = (label: string, name: string, value: unknown = "", type = "text") =>
  html`<label>${label}
    <input name=${name} type=${type} .value=${`${value ?? ""}`} autocomplete="off" />
  </label>`;

export const tick = (label: string, name: string, checked = false) =>
  html`<label class="tick"><input type="checkbox" name=${name} ?checked=${checked} />${label}</label>`;

export const button = (label: string, action: () => unknown) =>
  html`<button type="button" @click=${() => act(action)}>${label}</button>`;

/** For what cannot be undone: a second step says what will happen. */
export function guarded(label: string, warning: string, action: () => unknown) {
  const confirm = (event: Event) => {
    (event.target as HTMLElement).closest("details")?.removeAttribute("open");
    void act(action);
  };
  return html`<details class="guarded">
    <summary>${label}…</summary>
    <p>${warning}</p>
    <button type="button" class="primary" @click=${confirm}>Yes, ${label.toLowerCase()}</button>
  </details>`;
}

export const secret = (label: string, value: string) =>
  html`<p>${label}: <code class="secret">${value}</code></p>`;
