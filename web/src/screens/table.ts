// The big screen that everyone looks at.
import { CardFate, type Match, Phase } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import type { Room } from "../match/room.ts";
import { isAudible } from "../match/view.ts";
import { t } from "../words.ts";
import { controls, overrides } from "./controls.ts";
import { leaders, progress, roll, spread, winners } from "./crowd.ts";
import { card, guests, invitation, notes, podium, status, timeline, tokens, who } from "./parts.ts";
import { qrCode } from "./qr_code.ts";
import { linkOf, player, speakerCheck } from "./sound.ts";
import { introduction, songs, summary } from "./summary.ts";

function cardInPlay(room: Room, match: Match) {
  const { turn } = match;
  if (!turn) return nothing;
  const { sound, trouble } = room.speaker;
  // Whoever scans the code sees the answer, so it shows only if the song cannot be heard here.
  const needsCode =
    isAudible(match) && !room.isViewer && trouble !== undefined && trouble !== "blocked";
  const link = needsCode ? linkOf(room, match) : "";
  const record = html`<div class="record ${sound === "playing" ? "spinning" : ""}" aria-hidden="true">?</div>`;
  const look = !turn.result
    ? ""
    : turn.result.fate === CardFate.STOLEN
      ? "turned stolen"
      : "turned";
  // Keyed, so that a new card arrives face down instead of turning back.
  return html`${keyed(
    turn.draw,
    html`<div class="flip ${look}">
      <div class="back">${link ? qrCode(link, t("sound.scan")) : record}</div>
      ${turn.result?.card ? card(turn.result.card, "front") : nothing}
    </div>`,
  )}
  ${player(room, match, !link && sound !== "playing" && sound !== "loading")} ${overrides(room, match)}`;
}

function timelines(room: Room, match: Match) {
  return html`<div class="rows ${match.turnOrder.length > 4 ? "crowded" : ""}">
    ${match.turnOrder.map((seat) => {
      const seated = match.players[seat];
      if (!seated) return nothing;
      return html`<section class="row ${seat === match.activeSeat ? "active" : ""}">
        <h2>
          ${who(room, match, seated)}
          <span class="dim">${seated.timeline.length}/${match.settings?.target}</span>
          ${tokens(seated)}
        </h2>
        ${timeline(match, seat)}
      </section>`;
    })}
  </div>`;
}

function round(room: Room, match: Match) {
  const result = match.crowd?.result;
  const now = result
    ? [spread(result), winners(room, match, result)]
    : [progress(match), roll(room, match)];
  return html`<div class="round"><div>${now}</div>${leaders(room, match)}</div>`;
}

function stage(room: Room, match: Match) {
  if (match.phase === Phase.LOBBY) {
    const choice = html`<p class="dim songs">${songs(match)}</p>`;
    return [
      invitation(match),
      [guests(room, match), introduction(match), choice, speakerCheck(room, match)],
    ];
  }
  if (match.finished)
    return [html`<p class="trophy" aria-hidden="true">★</p>`, podium(room, match)];
  return [cardInPlay(room, match), (match.crowd ? round : timelines)(room, match)];
}

/** The share of the board's height that is in use. */
function filled(board: HTMLElement) {
  const { top, height } = board.getBoundingClientRect();
  return ((board.lastElementChild?.getBoundingClientRect().bottom ?? top) - top) / height;
}

let fitted = "";

/** Makes the board's text as large as lets all of it be on the screen, since nobody scrolls a TV. */
export function fitBoard() {
  const board = document.querySelector<HTMLElement>(".board");
  if (!board) return;
  // Timelines keep their size, which would otherwise change with each card.
  const largest = board.querySelector(".rows") || innerWidth < 800 ? 100 : 140;
  const contents = `${innerWidth} ${innerHeight} ${largest} ${board.textContent}`;
  if (contents === fitted && board.style.fontSize) return;
  fitted = contents;
  const fits = (percent: number) => {
    board.style.fontSize = `${percent}%`;
    return board.scrollHeight <= board.clientHeight;
  };
  // Each try lays the board out anew, so a size that is nearly the best stays.
  const before = Math.min(Number.parseFloat(board.style.fontSize) || largest, largest);
  const stillFits = fits(before);
  if (stillFits && (before === largest || (board.querySelector(".rows") && filled(board) > 0.85)))
    return;
  let [small, large] = stillFits ? [before, largest + 1] : [40, before];
  while (large - small > 2) {
    const middle = (small + large) / 2;
    if (fits(middle)) small = middle;
    else large = middle;
  }
  fits(large > largest && fits(largest) ? largest : small);
}

export function table(room: Room, match: Match) {
  const [left, right] = stage(room, match);
  const playing = match.phase !== Phase.LOBBY && !match.finished;
  const facts = [
    summary(match),
    playing && t("table.songsLeft", { count: match.cardsLeft }),
    room.viewers > 0 && t("table.viewers", { count: room.viewers }),
    playing && match.joinCode && t("table.code", { code: match.joinCode }),
  ];
  return html`<main class="table ${match.crowd ? "together" : ""}" data-version=${match.version}>
    <header>
      <a class="logo" href="#" translate="no">Yearworm</a>
      <span class="dim">${facts.filter(Boolean).join(" · ")}</span>
    </header>
    <div class="side">${left} ${controls(room, match)}</div>
    <div class="board">${status(room, match)} ${notes(room, match)} ${right}</div>
  </main>`;
}
