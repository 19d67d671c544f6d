// The pieces that the table and the phone share. lit-html inserts every value as text.
import { type Card, CardFate, type Match, type Member, type Player } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { Room } from "../match/room.ts";
import { cardCount, isCoOp, listsEveryone, nameOf, peopleIn, playerAt } from "../match/view.ts";
import { linkFor } from "../saved.ts";
import { t } from "../words.ts";
import { countdowns } from "./countdown.ts";
import { endReason, headline } from "./headline.ts";
import { qrCode } from "./qr_code.ts";
import { picks, verdicts } from "./verdicts.ts";

export const card = ({ year, title, artist }: Card, extraClass = "") =>
  html`<div class="card decade-${Math.floor(year / 10) % 7} ${extraClass}" translate="no">
    <b>${year}</b><span>${title}</span><i>${artist}</i>
  </div>`;

export const tokens = ({ tokens: count }: Player) =>
  html`<span class="tokens" role="img" aria-label=${t("tokens", { count })}
    >${"●".repeat(count) || "○"}</span>`;

/** A player's cards with the face-down card among them. `gap` draws each free slot. */
export function timeline(match: Match, seat: number, gap?: (slot: number) => unknown) {
  const player = playerAt(match, seat);
  const cards = player?.timeline ?? [];
  const { turn } = match;
  const inPlay = seat === match.activeSeat && !turn?.result && !match.finished;
  const marker = (style: string, symbol: string, owner?: number) =>
    html`<div class="card ${style}"><b>${symbol}</b><span>${nameOf(match, owner)}</span></div>`;
  const slot = (index: number) => {
    if (inPlay && turn?.slot === index) return marker("pick", "?", seat);
    if (inPlay && turn?.challenge?.slot === index) return marker("doubt", "!", turn.challenge.seat);
    return gap?.(index) ?? nothing;
  };
  const result = match.crowd ? player?.result : turn?.result;
  const won = result?.ownerSeat === seat ? result.timelineIndex : undefined;
  const look = result?.fate === CardFate.STOLEN ? "won stolen" : "won";
  return html`<div class="timeline">
    ${cards.map((each, index) => [slot(index), card(each, index === won ? look : "")])}
    ${slot(cards.length)}
  </div>`;
}

/** The headline and the countdowns. */
export const status = (room: Room, match: Match) =>
  html`<div class="status">
    <h1 aria-live="polite">${headline(room, match)}</h1>
    ${match.lastRound && !match.finished ? html`<p class="last-round">${t("lastRound")}</p>` : nothing}
    ${countdowns(match)} ${picks(match).map((line) => html`<p class="note">${line}</p>`)}
  </div>`;

/** What just happened. */
export function notes(room: Room, match: Match) {
  const lines = match.finished ? [endReason(match)] : verdicts(match, room.seats);
  return html`<div class="notes" role="status">
    ${room.news.lines.map((line) => html`<p class="note news">${line}</p>`)}
    ${lines.map((line) => html`<p class="note">${line}</p>`)}
  </div>`;
}

/** A seat's name, with a team's members, and whose connection has gone. */
export function who(room: Room, match: Match, player: Player) {
  const person = (each: Player | Member, name = each.name) => {
    const people = "members" in each ? peopleIn(each) : [each];
    const isAway = people.every(({ accessId }) => room.awayAccessIds.includes(accessId));
    return html`<bdi>${name}</bdi>${isAway ? html` <em class="away">${t("away")}</em>` : nothing}`;
  };
  const members = player.members.map((each, index) => html`${index ? ", " : " "}${person(each)}`);
  return html`<span class="name"
    >${person(player, isCoOp(match) ? t("everyone") : player.name)}<small class="dim">${members}</small></span>`;
}

/** Best first, as far as the view has them. During turns, by seat. */
export function ranked(match: Match): Player[] {
  if (!listsEveryone(match)) return match.crowd?.leaders ?? [];
  const place = (player: Player) => player.rank || player.place || match.players.length + 1;
  return [...match.players].sort((a, b) => place(a) - place(b));
}

export const standings = (room: Room, match: Match, players = ranked(match)) =>
  html`<ol class="standings ${players.length > 6 ? "long" : ""}">
    ${players.map(
      (player) => html`<li class=${player.rank === 1 ? "winner" : ""}>
        <b>${player.rank || player.place || ""}</b>${who(room, match, player)}
        <span class="score">${player.departed ? t("left") : t("cards", { count: cardCount(player) })}
          ${tokens(player)}</span>
      </li>`,
    )}
  </ol>`;

const CONFETTI = Array.from({ length: 24 }, (_, index) => ({
  look: `decade-${index % 7}`,
  style: `left: ${(index * 37) % 100}%; animation-delay: ${((index * 13) % 10) / 10}s`,
}));

/** The end: the first three on a podium, and then the others. */
export function podium(room: Room, match: Match) {
  const players = ranked(match);
  const top = players.slice(0, 3).filter(({ rank }) => rank > 0);
  const confetti = CONFETTI.map(({ look, style }) => html`<i class=${look} .style=${style}></i>`);
  return html`<ol class="podium">
      ${top.map(
        (player) => html`<li class="rank-${player.rank}">
          ${who(room, match, player)}
          <div><b>${player.rank}</b>${t("cards", { count: cardCount(player) })} ${tokens(player)}</div>
        </li>`,
      )}
    </ol>
    ${standings(room, match, players.slice(top.length))}
    ${top.length ? html`<div class="confetti" aria-hidden="true">${confetti}</div>` : nothing}`;
}

export function guests(room: Room, match: Match) {
  const shown = listsEveryone(match) ? match.players : (match.crowd?.leaders ?? []);
  const others = (match.crowd?.seats ?? 0) - shown.length;
  const guest = (player: Player) => html`<li>${who(room, match, player)}</li>`;
  return html`<ul class="guests">
    ${repeat(shown, ({ playerId }) => playerId, guest)}
    ${others > 0 ? html`<li>${t("andMore", { count: others })}</li>` : nothing}
  </ul>`;
}

export const invitation = ({ joinCode, linkCode }: Match) =>
  joinCode
    ? html`${qrCode(linkFor({ join: linkCode || joinCode }), t("lobby.scan"))}
        <p class="dim">${t("lobby.orType", { address: new URL(linkFor({})).host })}</p>
        <p class="code" translate="no">${joinCode}</p>`
    : nothing;
