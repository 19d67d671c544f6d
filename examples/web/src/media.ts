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

// A link may lead to a page that names the song.
function showCode(room: Room, link: string, question: string) {
  const open = () => /^https?:/.test(link) && window.open(link, "_blank", "noreferrer");
  room.ask(question, [{ label: "Open it on this device", act: open }], () =>
    qrCode(link, "Scan to play the song"),
  );
}

// A view hides a link that spells its song out. The server may have another, or the host a search.
function otherWays(room: Room, match: Match) {
  const scan = "Scan this with another phone, and don't look at its screen.";
  if (match.turn?.qrPayload) return showCode(room, match.turn.qrPayload, scan);
  room.act(async (session) => {
    const { qrPayload, qrPayloadIsSearch } = await session.media(match);
    if (!qrPayloadIsSearch) return showCode(room, qrPayload, scan);
    if (!qrPayload) return room.ask("This song has no link. The host can search for it.", []);
    const act = () => showCode(room, qrPayload, "This search shows the answer.");
    room.ask("This song has no link, and a search shows the answer.", [
      { label: "I am not guessing: show the search", act },
    ]);
  });
}

/** The play button, or why there is no sound. `withCode` is for a screen that shows no QR code. */
export function player(room: Room, match: Match, withCode: boolean) {
  if (!isAudible(match)) return nothing;
  const { sound, credit } = room.speaker;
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
    ${credit ? html`<small class="dim">${credit}</small>` : nothing}
  </div>`;
}
