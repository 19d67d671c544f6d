// A small screen: the controller of one player or of several who pass it round, or a spectator's.
import { type Match, type MoveInit, MoveKind, Phase } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { controls } from "./controls.ts";
import { needsName } from "./guess.ts";
import { player } from "./media.ts";
import { card, guests, invitation, standings, status, timeline, tokens } from "./parts.ts";
import type { Room } from "./room.ts";
import { addressOf, savedMatches } from "./saved.ts";
import { nameOf, slotLabel, summary } from "./wording.ts";
import "./phone.css";

const SOUND_KEY = "yearworm.sound";

/** Without a TV the host has a seat, and phones play the songs unless their owners say otherwise. */
function wantsSound(match: Match) {
  const people = match.players.flatMap((each) => [each, ...each.members]);
  const hostPlays = people.some(({ accessId }) => accessId === match.hostAccessId);
  return (localStorage.getItem(SOUND_KEY) ?? `${hostPlays}`) === "true";
}

function play(room: Room, match: Match) {
  const { mySeats } = room.live;
  const active = match.activeSeat ?? 0;
  const challenger = match.turn?.challenge?.seat;
  const allowed = (seat: number | undefined, kind: MoveKind) =>
    mySeats.includes(seat ?? -1)
      ? match.players[seat ?? -1]?.allowedMoves.find((each) => each.kind === kind)
      : undefined;
  const answer = allowed(challenger, MoveKind.CHALLENGE);
  const seat = answer ? (challenger ?? 0) : active;
  const draft = room.draft(match, seat);
  const move = (kind: MoveInit) => room.act((session) => session.move({ ...kind, seat }, match));

  // An answer is final, so one that takes a name is sent by a button of its own.
  const inTwoSteps = answer && needsName(match);
  const pick = (slot: number) => {
    if (inTwoSteps) room.chosenSlot = slot;
    else move(answer ? { challenge: { slot } } : { place: { slot } });
  };
  const gap = (slot: number) =>
    (answer ?? allowed(active, MoveKind.PLACE))?.slots.includes(slot)
      ? room.button(
          slotLabel(match, slot),
          () => pick(slot),
          inTwoSteps && slot === room.chosenSlot ? "slot chosen" : "slot",
        )
      : nothing;
  const sendAnswer = () => move({ challenge: { slot: room.chosenSlot, guess: draft.guess } });
  const heading = (owner: number) =>
    `${mySeats.length === 1 && mySeats[0] === owner ? "Your" : `${nameOf(match, owner)}'s`} timeline`;
  const own = mySeats.length === 1 ? mySeats.filter((each) => each !== active) : [];

  return html`${match.turn?.result?.card ? card(match.turn.result.card, "front") : nothing}
    ${player(room, match, true)}
    ${inTwoSteps || (!answer && allowed(active, MoveKind.GUESS)) ? draft.view(match) : nothing}
    <h2>${answer ? "Where does it really go?" : heading(active)}</h2>
    ${timeline(match, active, gap)}
    ${own.map((each) => html`<h2>${heading(each)}</h2>${timeline(match, each)}`)}
    <h2>Everyone</h2>
    ${standings(room, match)}
    ${
      inTwoSteps && room.chosenSlot !== undefined
        ? html`<nav class="controls">${room.button(draft.guess ? "Send the answer" : "Send it without a name", sendAnswer, "primary")}</nav>`
        : nothing
    }`;
}

function lobby(room: Room, match: Match) {
  const host = savedMatches().find(
    ({ matchId, accessId }) => matchId === match.matchId && accessId === match.hostAccessId,
  );
  if (room.live.isHost) return html`${guests(room, match)} ${invitation(match)}`;
  return html`${guests(room, match)}<p class="dim">The host starts the match.</p>
    ${host ? html`<a href=${addressOf(host)}>Go to the host's screen</a>` : nothing}`;
}

export function phone(room: Room, match: Match) {
  const { mySeats } = room.live;
  const seats = mySeats.filter((seat) => match.finished || !match.players[seat]?.departed);
  const shown = match.players[seats.find((seat) => seat === match.activeSeat) ?? seats[0] ?? -1];
  const inLobby = match.phase === Phase.LOBBY;
  const sound = wantsSound(match);
  room.speaker.follow(room.live, sound);
  const toggleSound = {
    label: sound ? "Don't play songs here by themselves" : "Play every song here",
    act: () => localStorage.setItem(SOUND_KEY, `${!sound}`),
  };
  const answering =
    room.chosenSlot !== undefined &&
    match.turn?.challenge?.slot === undefined &&
    !match.turn?.result;
  const watching = room.saved.name ? "This phone no longer has a seat" : "Watching";
  return html`<main class="phone" data-version=${match.version}>
    <header>
      <a class="name" href="#">${shown?.name ?? watching}</a>
      ${inLobby || !shown ? match.joinCode : tokens(shown)}
    </header>
    ${status(room, match)}
    ${inLobby ? html`<p class="dim">${summary(match)}</p>${lobby(room, match)}` : nothing}
    ${match.finished ? standings(room, match) : nothing}
    ${inLobby || match.finished ? nothing : play(room, match)}
    ${answering && !match.turn?.challenge?.lapsed ? nothing : controls(room, match, [toggleSound])}
  </main>`;
}
