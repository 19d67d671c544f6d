// The list of everyone in the match, and what the host can do about each.
import { type Match, MoveKind, type Player } from "@yearworm/client";
import { html, nothing } from "lit-html";
import type { Room } from "../match/room.ts";
import { allowed, cardCount, isCoOp, listsEveryone, peopleIn } from "../match/view.ts";
import { linkFor } from "../saved.ts";
import type { Option } from "../screen.ts";
import { t } from "../words.ts";
import { sharedLink } from "./qr_code.ts";
import { fieldVerdicts } from "./verdicts.ts";

const SHOWN = 40;

const hasWrongName = ({ result }: Player) =>
  Boolean(result?.placement?.guess) && !result?.placement?.nameRight;

/** Everything goes by player id, which stays right if the seats close up meanwhile. */
function optionsFor(room: Room, match: Match, player: Player): Option[] {
  const confirmed = (label: string, act: () => void) => ({
    label,
    act: () => room.confirm(t("ask.sure", { move: label }), act),
  });
  const remove = (label: string, targetPlayerId: number, seat?: number) =>
    confirmed(label, () => room.move({ remove: { targetPlayerId }, seat }, match));
  const handOver = (name: string, playerId: number) =>
    room.run(async () => {
      const { matchId, accessToken } = await room.live.reassignSeat({ playerId }, match);
      const link = linkFor({ match: matchId, token: accessToken });
      room.ask({ title: name, content: () => sharedLink(link, t("players.onlyFor", { name })) });
    });

  const seat = player.seat ?? match.players.indexOf(player);
  const removes = (mover?: number) => {
    const move = allowed(match, MoveKind.REMOVE, mover);
    return move && mover !== seat && (move.seats.includes(seat) || !listsEveryone(match));
  };
  const movers = [...(room.isHost ? [undefined] : []), ...room.seats].filter(removes);
  const options: Option[] = [];
  // In Co-op, that would be everyone.
  if (movers.length > 0 && !isCoOp(match)) {
    options.push(remove(t("players.remove", { name: player.name }), player.playerId, movers[0]));
  }
  if (!room.isHost || match.finished) return options;
  for (const { name, playerId } of peopleIn(player)) {
    if (playerId !== player.playerId) options.push(remove(t("players.remove", { name }), playerId));
    options.push(confirmed(t("players.move", { name }), () => handOver(name, playerId)));
  }
  return options;
}

async function everyone(room: Room, match: Match): Promise<Player[]> {
  if (!match.crowd) return match.players.filter(({ departed }) => !departed);
  const players = [];
  for await (const player of room.live.listPlayers()) players.push(player);
  return players;
}

/** With `wrongNames`, only those whose name for the song the host could still accept. */
export function showPlayers(room: Room, wrongNames: boolean) {
  const match = room.live.view;
  let players: Player[] = [];
  let search = "";

  const accept = (player: Player) =>
    room.run(async () => {
      await room.live.move({ override: { authorPlayerId: player.playerId } }, match);
      players = players.filter((each) => each !== player);
    });
  const row = (player: Player) => {
    const name = isCoOp(match) ? t("everyone") : player.name;
    const attempt = player.result?.placement;
    if (wrongNames && attempt) {
      const label = `${t("move.accept", { name })}: ${fieldVerdicts(attempt).join(" · ")}`;
      return room.button(label, () => accept(player));
    }
    const cards = t("cards", { count: cardCount(player) });
    const label = player.place ? `${player.place}. ${name} · ${cards}` : name;
    const options = optionsFor(room, match, player);
    if (options.length === 0) return html`<p>${label}</p>`;
    return room.button(label, () => room.ask({ title: name, options }));
  };
  const onSearch = (event: Event) => {
    search = (event.target as HTMLInputElement).value.trim().toLowerCase();
    room.redraw();
  };
  const content = () => {
    const isMeant = (player: Player) =>
      [player, ...player.members].some(({ name }) => name.toLowerCase().includes(search));
    const found = players.filter(isMeant);
    const box = html`<input class="across" type="search" aria-label=${t("search")}
      placeholder=${t("search")} @input=${onSearch} />`;
    return html`${players.length > 12 ? box : nothing} ${found.slice(0, SHOWN).map(row)}
    ${found.length > SHOWN ? html`<p class="dim">${t("andMore", { count: found.length - SHOWN })}</p>` : nothing}`;
  };

  room.run(async () => {
    players = await everyone(room, match);
    if (wrongNames) players = players.filter(hasWrongName);
    room.ask({ title: t(wrongNames ? "menu.wrongNames" : "menu.players"), content, wide: true });
  });
}
