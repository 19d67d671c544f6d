// The menu behind "More": the rare moves, each confirmed, and this device's own choices.
import { type Match, type MoveInit, MoveKind, Phase, SongProblem } from "@yearworm/client";
import { html } from "lit-html";
import { yearworm } from "../api.ts";
import type { Room } from "../match/room.ts";
import { allowed, nameOf, peopleIn, playerAt } from "../match/view.ts";
import { explain, hasReason } from "../refusals.ts";
import { enter, linkFor } from "../saved.ts";
import type { Option } from "../screen.ts";
import { t } from "../words.ts";
import { showPlayers } from "./players.ts";
import { sharedLink } from "./qr_code.ts";
import { askToBeSpeaker, replaceSong } from "./sound.ts";
import { introduction } from "./summary.ts";

type Entries = (Option | false | undefined)[];

/** `then` returns whether the text will do. */
function askForText(room: Room, title: string, then: (text: string) => boolean, numeric = false) {
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const text = `${new FormData(event.target as HTMLFormElement).get("answer")}`.trim();
    if (text && then(text)) room.ask(undefined);
  };
  const content = () =>
    html`<form @submit=${onSubmit}>
      <input id="answer" name="answer" aria-label=${title} autocomplete="off"
        inputmode=${numeric ? "numeric" : "text"} />
      <button class="primary">${t("ok")}</button>
    </form>`;
  room.ask({ title, content, closeLabel: t("cancel") });
}

function askForYear(room: Room, then: (year: number) => void) {
  const take = (year: string) => {
    const isYear = /^[12]\d{3}$/.test(year);
    if (isYear) then(Number(year));
    else room.tell(t("guess.yearHint"));
    return isYear;
  };
  askForText(room, t("correct.question"), take, true);
}

function correctYear(room: Room, match: Match) {
  const describe = (error: unknown) =>
    hasReason(error, "STALE_MOVE", "MATCH_FINISHED") ? t("correct.tooLate") : explain(error);
  askForYear(room, (year) =>
    room.run(() => room.live.move({ correct: { year } }, match), describe),
  );
}

/** About the card of `match`. A year or a name can be reported only once it is face up. */
function reportSong(room: Room, match: Match) {
  const card = match.turn?.result?.card ?? match.crowd?.result?.card;
  const send = (problem: SongProblem, suggestion = {}) =>
    room.run(async () => {
      const song = card ? { songKey: card.songKey } : { draw: match.turn?.draw };
      const request = { matchId: match.matchId, problem, suggestion, ...song };
      await yearworm.game.reportSong(request, { token: room.live.credentials.accessToken });
      room.tell(t("report.sent"));
    });
  const sendYear = (year: number) => send(SongProblem.WRONG_YEAR, { year });
  const aboutTheCard = [
    { label: t("report.year"), act: () => askForYear(room, sendYear) },
    { label: t("report.name"), act: () => send(SongProblem.WRONG_NAME) },
  ];
  const silent = { label: t("report.sound"), act: () => send(SongProblem.WONT_PLAY) };
  room.ask({ title: t("menu.report"), options: [...(card ? aboutTheCard : []), silent] });
}

// A token cannot gain a seat, so the host joins with a new one and hands it the role.
function takeSeat(room: Room, match: Match) {
  askForText(room, t("home.yourName"), (name) => {
    room.run(async () => {
      const seated = await yearworm.joinMatch(match.linkCode || match.joinCode, [name]);
      await room.live.transferHost(seated.accessId);
      enter(seated, { role: "player", sound: room.saved.sound });
    });
    return true;
  });
}

function showViewersLink(room: Room, code: Promise<string>) {
  room.run(async () => {
    const link = linkFor({ watch: await code });
    const renew = () => showViewersLink(room, room.live.changeWatchCode());
    room.ask({
      title: t("menu.viewers"),
      content: () => sharedLink(link, t("viewers.advice")),
      options: [{ label: t("viewers.renew"), act: renew }],
      closeLabel: t("done"),
    });
  });
}

function showRemoteLink(room: Room) {
  const { matchId, accessToken } = room.live.credentials;
  const link = linkFor({ match: matchId, token: accessToken, remote: "1" });
  room.ask({ title: t("menu.remote"), content: () => sharedLink(link, t("remote.advice")) });
}

/** The move as the first of this device's seats may make it, or else as the host may. */
function offered(room: Room, match: Match, kind: MoveKind) {
  const movers = [...(room.isHost ? [undefined] : []), ...room.seats];
  return movers.flatMap((seat) => {
    const move = allowed(match, kind, seat);
    return move ? [{ seat, move }] : [];
  })[0];
}

function entriesOf(room: Room, match: Match): Entries {
  const { isHost, isViewer, isSpeaker, role } = room;
  const entry = (label: string, act: () => unknown) => ({ label, act });
  const confirmed = (label: string, move: MoveInit) =>
    entry(label, () => room.confirm(t("ask.sure", { move: label }), () => room.move(move, match)));
  const may = (kind: MoveKind) => offered(room, match, kind);

  const takeBack = may(MoveKind.TAKE_BACK)?.move;
  const takeBacks = (takeBack?.turns ?? []).map(({ number, seat }, index) => {
    const isEarlier = index > 0 && seat === takeBack?.seats[0];
    const label = match.crowd
      ? t("menu.takeBackRound", { round: number })
      : t(isEarlier ? "menu.takeBackEarlier" : "menu.takeBack", { name: nameOf(match, seat) });
    return confirmed(label, { takeBack: { turn: number } });
  });
  const leaves = room.seats
    .filter((seat) => allowed(match, MoveKind.LEAVE, seat))
    .flatMap((seat) => peopleIn(playerAt(match, seat)))
    .filter(({ accessId }) => accessId === room.live.accessId)
    .map(({ name, playerId }) => confirmed(t("menu.leaveAs", { name }), { leave: {}, playerId }));
  const [passOver, finish] = [may(MoveKind.PASS_OVER), may(MoveKind.FINISH)];
  const passedOver = nameOf(match, passOver?.move.seats[0]);
  const looksAfterPlayers = (isHost && !match.finished) || may(MoveKind.REMOVE);
  const hasSeat = room.live.mySeats.length > 0 && !isViewer;
  return [
    ...takeBacks,
    may(MoveKind.CORRECT) && entry(t("menu.correct"), () => correctYear(room, match)),
    match.crowd &&
      may(MoveKind.OVERRIDE) &&
      entry(t("menu.wrongNames"), () => showPlayers(room, true)),
    may(MoveKind.REPLACE) &&
      entry(t("menu.replace"), () =>
        room.confirm(t("ask.sure", { move: t("menu.replace") }), () => replaceSong(room, match)),
      ),
    hasSeat &&
      !isHost &&
      match.turn &&
      !match.finished &&
      entry(t("menu.report"), () => reportSong(room, match)),
    passOver &&
      confirmed(t("menu.passOver", { name: passedOver }), { passOver: {}, seat: passOver.seat }),
    may(MoveKind.PAUSE) && entry(t("menu.pause"), () => room.move({ pause: {} }, match)),
    (looksAfterPlayers || match.crowd) && entry(t("menu.players"), () => showPlayers(room, false)),
    isHost &&
      !match.finished &&
      entry(t("menu.viewers"), () => showViewersLink(room, room.live.watchCode())),
    isHost && !hasSeat && entry(t("menu.remote"), () => showRemoteLink(room)),
    isHost &&
      !hasSeat &&
      match.phase === Phase.LOBBY &&
      entry(t("menu.takeSeat"), () => takeSeat(room, match)),
    !isHost &&
      !isViewer &&
      role === "table" &&
      entry(t("speaker.here"), () => askToBeSpeaker(room, match)),
    !isViewer &&
      entry(t(isSpeaker ? "menu.mute" : "menu.sound"), () => room.choose({ sound: !isSpeaker })),
    role === "table"
      ? entry(t("menu.asPlayer"), () => room.choose({ role: "player" }))
      : entry(t("menu.asTable"), () => room.choose({ role: "table" })),
    entry(t("intro"), () => room.ask({ title: t("intro"), content: () => introduction(match) })),
    leaves.length > 1
      ? entry(t("menu.leave"), () => room.ask({ title: t("menu.leave"), options: leaves }))
      : leaves[0],
    finish && confirmed(t("menu.finish"), { finish: {}, seat: finish.seat }),
  ];
}

/** Its entries act on the view in which it was opened. */
export function showMenu(room: Room) {
  const options = entriesOf(room, room.live.view).flatMap((entry) => entry || []);
  room.ask({ title: t("more"), options, wide: true });
}
