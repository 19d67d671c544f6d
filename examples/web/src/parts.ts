// The pieces that the table and the phone share. lit-html inserts every value as text.
import type { Card, Match, Member, Player } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { qrCode } from "./media.ts";
import type { Room } from "./room.ts";
import { linkFor } from "./saved.ts";
import { CLOCKS, count, endReason, headline, nameOf, picks, verdicts } from "./wording.ts";

export const card = ({ year, title, artist }: Card, extraClass = "") =>
  html`<div class="card decade-${Math.floor(year / 10) % 7} ${extraClass}">
    <b>${year}</b><span>${title}</span><i>${artist}</i>
  </div>`;

export const tokens = ({ tokens }: Player) =>
  html`<span class="tokens" role="img" aria-label=${count(tokens, "token")}
    >${"●".repeat(tokens) || html`<span class="dim">no tokens</span>`}</span>`;

/** A player's cards with the face-down card among them. `gap` draws each free slot. */
export function timeline(match: Match, seat: number, gap?: (slot: number) => unknown) {
  const cards = match.players[seat]?.timeline ?? [];
  const { turn } = match;
  const inPlay = seat === match.activeSeat && !turn?.result && !match.finished;
  const marker = (style: string, symbol: string, owner?: number) =>
    html`<div class="card ${style}"><b>${symbol}</b><span>${nameOf(match, owner)}'s pick</span></div>`;
  const slot = (index: number) => {
    if (inPlay && turn?.slot === index) return marker("pick", "?", seat);
    if (inPlay && turn?.challenge?.slot === index) return marker("doubt", "!", turn.challenge.seat);
    return gap?.(index) ?? nothing;
  };
  const won = turn?.result?.ownerSeat === seat ? turn.result.timelineIndex : undefined;
  return html`<div class="timeline">
    ${cards.map((each, index) => [slot(index), card(each, index === won ? "won" : "")])}
    ${slot(cards.length)}
  </div>`;
}

/** The headline, the countdowns, and what just happened. */
export function status(room: Room, match: Match) {
  const { discarded } = room;
  const notes = match.finished ? [endReason(match)] : [...picks(match), ...verdicts(match)];
  if (discarded && !match.finished) {
    notes.push(`Thrown out: ${discarded.title} by ${discarded.artist}, ${discarded.year}.`);
  }
  if (room.leftOut) notes.push(room.leftOut);
  return html`<section class="status ${match.turn?.result ? "" : "pinned"}">
    <h1 aria-live="polite">${headline(match, room.live.mySeats)}</h1>
    ${match.lastRound && !match.finished ? html`<p class="last-round">Last round</p>` : nothing}
    ${match.deadlines.map(({ clock, expireTime }) =>
      expireTime && CLOCKS.has(clock)
        ? html`<p class="countdown"><b>${room.secondsUntil(expireTime)}</b> s ${CLOCKS.get(clock)}</p>`
        : nothing,
    )}
    ${notes.map((line) => html`<p class="note">${line}</p>`)}
  </section>`;
}

/** A seat's name, with a team's members, and whose connection has gone. */
export function who(room: Room, player: Player) {
  const person = (each: Player | Member) =>
    html`<bdi>${each.name}</bdi>${room.live.isAway(each) ? html` <em class="away">away</em>` : nothing}`;
  const members = player.members.map((each, index) => html`${index ? ", " : " "}${person(each)}`);
  return html`<span class="name">${person(player)}<small class="dim">${members}</small></span>`;
}

/** By rank once the match is over, and until then by seat. */
export function standings(room: Room, match: Match) {
  const place = (player: Player) => player.rank || match.players.length + 1;
  return html`<ol class="standings">
    ${[...match.players]
      .sort((a, b) => place(a) - place(b))
      .map(
        (player) => html`<li class=${player.rank === 1 ? "winner" : ""}>
          <b>${player.rank || ""}</b>${who(room, player)}
          <span>${player.departed ? "left" : count(player.timeline.length, "card")}<br />${tokens(player)}</span>
        </li>`,
      )}
  </ol>`;
}

export const guests = (room: Room, match: Match) =>
  html`<ul class="guests">${match.players.map((each) => html`<li>${who(room, each)}</li>`)}</ul>`;

export const invitation = ({ joinCode, linkCode }: Match) =>
  html`${qrCode(linkFor({ join: linkCode || joinCode }), "Scan to join")}
    <p class="dim">or open ${new URL(linkFor({})).host} and type</p>
    <p class="code">${joinCode}</p>`;
