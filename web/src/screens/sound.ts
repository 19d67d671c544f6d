// The ways to hear a song, and the ways on when it cannot be heard.
import { type Match, MoveKind } from "@yearworm/client";
import { html, nothing } from "lit-html";
import type { Room } from "../match/room.ts";
import { allowed, cardOf, isAudible } from "../match/view.ts";
import { linkFor } from "../saved.ts";
import { t } from "../words.ts";
import { qrCode, sharedLink } from "./qr_code.ts";
import { andPlay } from "./steps.ts";

/** The song's link. The server may have a fresher one than the view. */
export const linkOf = ({ speaker: { media } }: Room, { turn }: Match) =>
  (!media?.qrPayloadIsSearch && media?.qrPayload) || turn?.qrPayload || "";

// A view hides a link that spells its song out. The server may have another, or the host a search.
function showCode(room: Room, match: Match) {
  const applies = () => cardOf(room.live.view) === cardOf(match) && isAudible(room.live.view);
  const show = (link: string, title: string) => {
    const act = () => /^https?:/.test(link) && window.open(link, "_blank", "noreferrer");
    const content = () => qrCode(link, t("sound.scan"));
    room.ask({ title, content, applies, options: [{ label: t("sound.openHere"), act }] });
  };
  if (linkOf(room, match)) return show(linkOf(room, match), t("sound.scanBlind"));
  room.run(async () => {
    const { qrPayload, qrPayloadIsSearch } = await room.live.media(match);
    if (!qrPayloadIsSearch) return show(qrPayload, t("sound.scanBlind"));
    if (!qrPayload) return room.ask({ title: t("sound.noLink"), applies });
    const search = { label: t("sound.showSearch"), act: () => show(qrPayload, t("sound.search")) };
    room.ask({ title: t("sound.search"), options: [search], applies });
  });
}

export const replaceSong = (room: Room, match: Match) =>
  room.run(() => andPlay(room, room.live.move({ replace: {} }, match)));

/** The play button, or why there is no sound. `withCode` is for a screen that shows no QR code. */
export function player(room: Room, match: Match, withCode: boolean) {
  if (!isAudible(match) || room.isViewer) return nothing;
  const { speaker, guard } = room;
  const { trouble, sound, media } = speaker;
  const failed = trouble !== undefined && trouble !== "blocked";
  const toggle = sound === "playing" ? "sound.pause" : failed ? "sound.again" : "sound.listen";
  const mayReplace = failed && room.isHost && allowed(match, MoveKind.REPLACE);
  const service = media?.previewCredit.includes("Deezer") ? "deezer" : "itunes";
  return html`<div class="player ${trouble ? "trouble" : ""}">
    ${trouble ? html`<p role="alert">${t(`sound.${trouble}`)}</p>` : nothing}
    ${
      trouble === "none"
        ? nothing
        : room.button(t(toggle), () => speaker.toggle(room.live), trouble ? "primary" : "plain")
    }
    ${mayReplace ? room.button(t("sound.replace"), () => replaceSong(room, match)) : nothing}
    ${withCode ? room.button(t("sound.code"), () => showCode(room, match)) : nothing}
    ${failed && guard.isHolding ? room.button(t("sound.goOn"), () => guard.waive(match)) : nothing}
    ${media?.previewCredit ? html`<small class="dim">${t(`credit.${service}`)}</small>` : nothing}
  </div>`;
}

/** The host's device is the speaker, since it can stop the clock. So the role has to come here. */
export function askToBeSpeaker(room: Room, match: Match) {
  const link = linkFor({ match: match.matchId, speaker: `${room.live.accessId}` });
  room.ask({
    title: t("speaker.here"),
    content: () => sharedLink(link, t("speaker.scan")),
    applies: () => !room.isHost,
  });
}

/** For the lobby: where the songs will play, and a test of that speaker. */
export function speakerCheck(room: Room, match: Match) {
  if (room.isViewer) return nothing;
  if (!room.isSpeaker) {
    const mayAsk = room.role === "table" && !room.isHost;
    return html`<div class="player">
      <p class="dim">${t("speaker.elsewhere")}</p>
      ${mayAsk ? room.button(t("speaker.here"), () => askToBeSpeaker(room, match)) : nothing}
    </div>`;
  }
  const { sound, trouble } = room.speaker;
  const said = trouble ? "speaker.failed" : sound === "off" ? "speaker.untested" : "speaker.heard";
  return html`<div class="player">
    <p class="dim" role="status">${t(said)}</p>
    ${room.button(t("speaker.test"), () => room.speaker.test())}
  </div>`;
}
