// The ways to hear a song: its audio, its QR code and its link.
import { type Match, QrFormat } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { keyed } from "lit-html/directives/keyed.js";
import { until } from "lit-html/directives/until.js";
import { yearworm } from "./api.ts";
import { isAudible } from "./audio.ts";
import type { Room } from "./room.ts";

/** Fetched once, and drawn when it arrives. */
export function qrCode(payload: string, description: string) {
  const load = async () => {
    const { code } = await yearworm.deck.renderQr({ payload, format: QrFormat.SVG });
    if (code.case !== "svg") throw new Error("The answer is not an SVG.");
    const source = `data:image/svg+xml,${encodeURIComponent(code.value)}`;
    return html`<img class="qr" alt=${description} src=${source} />`;
  };
  const sorry = () => html`<p class="dim">The QR code did not load. Reload the page.</p>`;
  return keyed(payload, html`${guard([payload], () => until(load().catch(sorry), nothing))}`);
}

// A link may lead to a page that names the song, and a search link always does.
function otherWays(room: Room, { turn }: Match) {
  const link = turn?.qrPayload ?? "";
  const open = () => /^https?:/.test(link) && window.open(link, "_blank", "noreferrer");
  room.ask(
    turn?.qrPayloadIsSearch
      ? "This is a search, which shows the answer. Let someone scan it who is not guessing."
      : "Scan this with another phone, and don't look at its screen.",
    [{ label: "Open it on this device", act: open }],
    () => qrCode(link, "Scan to play the song"),
  );
}

/** The play button, or why there is no sound. `withCode` is for a screen that shows no QR code. */
export function player(room: Room, match: Match, withCode: boolean) {
  if (!isAudible(match)) return nothing;
  const { sound } = room.speaker;
  const trouble = { none: "This song has no preview.", broken: "The audio would not play." };
  const label = { playing: "Pause", broken: "Try again" }[sound as string] ?? "Listen";
  return html`<div class="player">
    ${
      sound === "none" || sound === "broken"
        ? html`<p class="dim" role="status">${trouble[sound]} Scan its code to hear it.</p>`
        : nothing
    }
    ${sound === "none" ? nothing : room.button(label, () => room.speaker.toggle(room.live))}
    ${withCode ? room.button("Show its code", () => otherWays(room, match)) : nothing}
  </div>`;
}
