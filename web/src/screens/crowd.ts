// A round of Together as the whole room sees it.
import type { Match, Player, RoundResult } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { keyed } from "lit-html/directives/keyed.js";
import { until } from "lit-html/directives/until.js";
import { yearworm } from "../api.ts";
import type { Room } from "../match/room.ts";
import { listsEveryone } from "../match/view.ts";
import { type Key, numberOf, t } from "../words.ts";
import { standings, who } from "./parts.ts";

const NAMES_SHOWN = 20;

const share = (part: number, whole: number) => `${whole ? (100 * part) / whole : 0}%`;

export function progress({ crowd }: Match) {
  const { committed = 0, seats = 0 } = crowd ?? {};
  return html`<div class="progress">
    <p>${t("round.answered", { count: committed, seats })}</p>
    <div class="bar"><i .style=${`width: ${share(committed, seats)}`}></i></div>
  </div>`;
}

/** Who has answered, where the view says so. */
export const roll = (room: Room, match: Match) =>
  listsEveryone(match)
    ? html`<ul class="guests roll">
        ${match.players
          .filter(({ departed }) => !departed)
          .map(
            (player) =>
              html`<li class=${player.committed ? "done" : ""}>${player.committed ? "✓ " : ""}${who(room, match, player)}</li>`,
          )}
      </ul>`
    : nothing;

/** Where the room placed the song. */
export function spread({ tooEarly, rightSlots, tooLate, rightNames, bought }: RoundResult) {
  const most = Math.max(tooEarly, rightSlots, tooLate);
  const column = (count: number, label: Key, look = "") =>
    html`<div class=${look}>
      <div class="column"><b>${numberOf(count)}</b><i .style=${`height: ${share(0.75 * count, most)}`}></i></div>
      ${t(label)}
    </div>`;
  return html`<div class="spread">
      ${column(tooEarly, "round.tooEarly")} ${column(rightSlots, "round.right", "right")}
      ${column(tooLate, "round.tooLate")}
    </div>
    <p class="dim tally">
      ${t("round.named", { count: rightNames })} ${bought ? t("round.bought", { count: bought }) : nothing}
    </p>`;
}

/** Who won the card. Of a crowd, the best of them, for which a viewer does not ask. */
export function winners(room: Room, match: Match, { won, rightNames }: RoundResult) {
  const list = (players: Player[]) => {
    const shown = players
      .filter(({ result }) => result?.ownerSeat !== undefined)
      .slice(0, NAMES_SHOWN);
    if (shown.length === 0) return nothing;
    return html`<ul class="guests roll" aria-label=${t("round.winners")}>
      ${shown.map((player) => html`<li class="done">✓ ${who(room, match, player)}</li>`)}
      ${won > shown.length ? html`<li>${t("andMore", { count: won - shown.length })}</li>` : nothing}
    </ul>`;
  };
  if (listsEveryone(match)) return list(match.players);
  if (room.isViewer) return nothing;
  const load = async () => {
    const request = { matchId: match.matchId, pageSize: 200 };
    const page = await yearworm.game.listPlayers(request, { token: room.saved.accessToken });
    // The board has to make room for the list.
    setTimeout(room.redraw);
    return page.draw === match.turn?.draw ? list(page.players) : nothing;
  };
  const loaded = () =>
    until(
      load().catch(() => nothing),
      nothing,
    );
  return keyed(match.turn?.draw, html`${guard([won, rightNames], loaded)}`);
}

export const leaders = (room: Room, match: Match) =>
  html`<section class="leaders">
    <h2>${t("round.leaders")}</h2>
    ${standings(room, match, match.crowd?.leaders)}
  </section>`;
