// The big screen that everyone looks at.
import { type Match, Phase } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { controls } from "./controls.ts";
import { player, qrCode } from "./media.ts";
import { card, guests, invitation, standings, status, timeline, tokens, who } from "./parts.ts";
import type { Room } from "./room.ts";
import { count, summary } from "./wording.ts";
import "./table.css";

const instructions = ({ joinCode }: Match) =>
  html`<ol class="steps">
      <li>Listen to the song, and put it on your timeline.</li>
      <li>If it's in the right place, the card is yours.</li>
      <li>Name it to earn tokens. They let you skip, buy or challenge.</li>
    </ol>
    <p class="dim">To join from a terminal: <code>yearworm play --join ${joinCode}</code></p>`;

function cardInPlay(room: Room, match: Match) {
  const { turn } = match;
  if (!turn) return nothing;
  // Keyed, so that a new card arrives face down instead of turning back.
  return html`${keyed(
    turn.draw,
    html`<div class="flip ${turn.result ? "turned" : ""}">
      <div class="back">
        ${turn.qrPayload ? qrCode(turn.qrPayload, "Scan to play the song") : html`<b>♪</b>`}
      </div>
      ${turn.result?.card ? card(turn.result.card, "front") : nothing}
    </div>`,
  )}
  ${player(room, match, !turn.qrPayload)}`;
}

function timelines(room: Room, match: Match) {
  return html`<div class="rows ${match.turnOrder.length > 4 ? "crowded" : ""}">
    ${match.turnOrder.map((seat) => {
      const seated = match.players[seat];
      if (!seated) return nothing;
      return html`<section class="row ${seat === match.activeSeat ? "active" : ""}">
        <h2>
          ${who(room, seated)}
          <span class="dim">${seated.timeline.length}/${match.settings?.target}</span>
          ${tokens(seated)}
        </h2>
        ${timeline(match, seat)}
      </section>`;
    })}
  </div>`;
}

function stage(room: Room, match: Match) {
  if (match.phase === Phase.LOBBY) {
    return [invitation(match), [guests(room, match), instructions(match)]];
  }
  if (match.finished) return [html`<p class="trophy">★</p>`, standings(room, match)];
  return [cardInPlay(room, match), timelines(room, match)];
}

/** Shrinks the board's text until all of it is on the screen, since nobody scrolls a TV. */
export function fitBoard() {
  const board = document.querySelector<HTMLElement>(".board");
  for (let percent = 100; board && percent >= 40; percent -= 4) {
    board.style.fontSize = `${percent}%`;
    if (board.scrollHeight <= board.clientHeight) return;
  }
}

export function table(room: Room, match: Match) {
  room.speaker.follow(room.live, true);
  const [left, right] = stage(room, match);
  const playing = match.phase !== Phase.LOBBY && !match.finished;
  return html`<main class="table" data-version=${match.version}>
    <header>
      <a class="logo" href="#">Yearworm</a>
      <span class="dim">
        ${summary(match)}
        ${playing ? `· ${count(match.cardsLeft, "song")} left · code ${match.joinCode}` : ""}
      </span>
    </header>
    <aside>${left} ${controls(room, match)}</aside>
    <div class="board">${status(room, match)} ${right}</div>
  </main>`;
}
