// A player's screen: that of one player, of several who pass it round, or of someone who watches.
import { type Match, MoveKind, Phase } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import type { Room } from "../match/room.ts";
import {
  allowed,
  awaitedChallenger,
  cardOf,
  isAudible,
  isCoOp,
  nameOf,
  needsName,
  playerAt,
} from "../match/view.ts";
import { addressOf, savedMatches } from "../saved.ts";
import { listOf, t } from "../words.ts";
import { boxes } from "./boxes.ts";
import { controls, overrides, spending } from "./controls.ts";
import { leaders, progress, spread } from "./crowd.ts";
import {
  card,
  guests,
  invitation,
  notes,
  podium,
  standings,
  status,
  timeline,
  tokens,
} from "./parts.ts";
import { player, speakerCheck } from "./sound.ts";
import { introduction, songs, summary } from "./summary.ts";
import { slotLabel } from "./verdicts.ts";

const INTRODUCED = "yearworm.introduced";

function ownTimeline(room: Room, match: Match, seat: number, gap?: (slot: number) => unknown) {
  const isMine = room.seats.length === 1 && room.seats[0] === seat;
  const heading =
    isMine || isCoOp(match) ? t("timeline.mine") : t("timeline.of", { name: nameOf(match, seat) });
  return html`<h2>${heading}</h2>${timeline(match, seat, gap)}`;
}

/** A slot's button. In a pause it stays where it is, so that nothing moves under a finger. */
function slotButton(
  room: Room,
  label: string,
  pick: (() => void) | false | undefined,
  isChosen: boolean,
) {
  if (!pick && !isChosen && !room.live.view.paused) return nothing;
  return room.button(
    isChosen ? `✓ ${label}` : label,
    pick || undefined,
    isChosen ? "slot chosen" : "slot",
  );
}

const sound = (room: Room, match: Match) =>
  room.speaker.trouble ? nothing : player(room, match, true);

function turn(room: Room, match: Match) {
  const { seats, answers } = room;
  const active = match.activeSeat ?? 0;
  const challenger = awaitedChallenger(match);
  const answering = challenger !== undefined && seats.includes(challenger);
  const seat = answering ? challenger : active;
  const isMine = seats.includes(seat) && !match.turn?.result && match.phase !== Phase.READY;
  const move = allowed(match, answering ? MoveKind.CHALLENGE : MoveKind.PLACE, seat);
  // An answer is final, so one that takes a name is sent by a button of its own.
  const inTwoSteps = answering && needsName(match);
  const pick = (slot: number) => {
    if (inTwoSteps) answers.chosenSlot = slot;
    else room.move(answering ? { challenge: { slot }, seat } : { place: { slot }, seat }, match);
  };
  const gap = (slot: number) =>
    slotButton(
      room,
      slotLabel(match, active, slot),
      move?.slots.includes(slot) && (() => pick(slot)),
      inTwoSteps && slot === answers.chosenSlot,
    );
  const own = seats.length === 1 ? seats.filter((each) => each !== active) : [];
  return html`${isMine && (inTwoSteps || !answering) ? boxes(room, match, seat) : nothing}
    ${
      answering
        ? html`<h2>${t("challenge.where")}</h2>${timeline(match, active, gap)}`
        : ownTimeline(room, match, active, isMine ? gap : undefined)
    }
    ${sound(room, match)} ${own.map((each) => ownTimeline(room, match, each))}
    <h2>${t("standings")}</h2>
    ${standings(room, match)}`;
}

/** On a device that is passed round, those who have yet to answer can take it in any order. */
function handOver(room: Room, match: Match) {
  const { answers, seats } = room;
  const waiting = seats.filter(
    (seat) => seat !== answers.seat && !playerAt(match, seat)?.committed,
  );
  const take = (seat: number) => () => {
    answers.chosenSeat = seat;
  };
  return html`<div class="player">
    ${waiting.map((seat) => room.button(t("round.handTo", { name: nameOf(match, seat) }), take(seat)))}
  </div>`;
}

function round(room: Room, match: Match) {
  const { seat } = room.answers;
  const result = match.crowd?.result;
  const mine = seat === undefined ? undefined : playerAt(match, seat);
  const isOpen = isAudible(match) && !mine?.committed;
  const gap = (slot: number) =>
    slotButton(
      room,
      slotLabel(match, seat, slot),
      allowed(match, MoveKind.PLACE, seat) && (() => room.move({ place: { slot }, seat }, match)),
      slot === mine?.answer?.slot,
    );
  return html`${seat !== undefined && isOpen ? boxes(room, match, seat) : nothing}
    ${isAudible(match) && (!isOpen || !mine) ? progress(match) : nothing}
    ${seat === undefined ? nothing : ownTimeline(room, match, seat, isAudible(match) ? gap : undefined)}
    ${isOpen && room.seats.length > 1 ? handOver(room, match) : nothing}
    ${result ? spread(result) : sound(room, match)} ${leaders(room, match)}`;
}

/** Someone who came after the lobby has not seen its introduction. */
function welcome(room: Room, match: Match) {
  if (localStorage.getItem(INTRODUCED) || room.seats.length === 0) return nothing;
  return html`<section class="panel">
    <h2>${t("intro")}</h2>
    ${introduction(match)} ${room.button(t("intro.done"), () => localStorage.setItem(INTRODUCED, "1"))}
  </section>`;
}

function play(room: Room, match: Match) {
  const revealed = match.turn?.result?.card;
  // Trouble with the sound stops the match, so it comes before all else.
  const trouble = room.speaker.trouble ? player(room, match, true) : nothing;
  return html`${welcome(room, match)} ${trouble} ${revealed ? card(revealed, "front") : nothing}
    ${notes(room, match)} ${overrides(room, match)} ${(match.crowd ? round : turn)(room, match)}`;
}

function lobby(room: Room, match: Match) {
  if (room.seats.length > 0) localStorage.setItem(INTRODUCED, "1");
  const host = savedMatches().find(
    ({ matchId, accessId }) => matchId === match.matchId && accessId === match.hostAccessId,
  );
  const about = html`<h2>${t("intro")}</h2>${introduction(match)}`;
  const choice = html`<p class="dim songs">${songs(match)}</p>`;
  if (room.isHost) {
    return [invitation(match), guests(room, match), speakerCheck(room, match), choice, about];
  }
  return html`${about} ${guests(room, match)} ${choice}
    <p class="dim">${t("lobby.hostStarts")}</p>
    ${host ? html`<a href=${addressOf(host)}>${t("lobby.toHost")}</a>` : nothing}`;
}

function header(room: Room, match: Match) {
  const { seats, answers, saved } = room;
  const shown = answers.seat === undefined ? undefined : playerAt(match, answers.seat);
  const names = (answers.seat === undefined ? seats : [answers.seat]).map((seat) =>
    nameOf(match, seat),
  );
  const seatless = saved.name ? "phone.noSeat" : room.isHost ? "phone.host" : "phone.watching";
  const place = shown?.place
    ? t("phone.place", { place: shown.place, seats: match.crowd?.seats })
    : "";
  return html`<header>
    <a class="name" href="#">${names.length ? listOf(names) : t(seatless)}</a>
    <span>${place} ${shown && match.phase !== Phase.LOBBY ? tokens(shown) : nothing}</span>
    <small>${summary(match)}</small>
  </header>`;
}

export function phone(room: Room, match: Match) {
  const inLobby = match.phase === Phase.LOBBY;
  const playing = !inLobby && !match.finished;
  const body = playing
    ? play(room, match)
    : inLobby
      ? lobby(room, match)
      : [notes(room, match), podium(room, match)];
  // Keyed, so that each card and each reveal begins at the top.
  const scene = [cardOf(match), Boolean(match.turn?.result), match.finished].join();
  return html`<main class="phone" data-version=${match.version}>
    ${header(room, match)} ${status(room, match)}
    ${keyed(scene, html`<div class="body" role="region" aria-label=${t("phone.body")} tabindex="0">${body}</div>`)}
    <footer>
      ${playing && room.seats.length > 0 ? spending(room, match) : nothing} ${controls(room, match)}
    </footer>
  </main>`;
}
