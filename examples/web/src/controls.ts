// Buttons for the moves that the server lists as allowed. Nothing here knows when that is.
import { type AllowedMove, type Match, type MoveInit, MoveKind, Phase } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { hostingOptions, showSettings } from "./hosting.ts";
import type { Option, Room } from "./room.ts";
import { count, nameOf, peopleIn } from "./wording.ts";

/** "menu" is for rare moves, which are confirmed. */
type Look = "primary" | "plain" | "menu";

interface Control {
  label: string;
  look: Look;
  /** One for each of this device's players who could make the move, under their name. */
  movers: Option[];
  /** Whether it matters which of them does. */
  askWho?: boolean;
}

const PLAIN_MOVES = new Map<MoveKind, [MoveInit, string, Look]>([
  [MoveKind.PLAY, [{ play: {} }, "Play the song", "primary"]],
  [MoveKind.REVEAL, [{ reveal: {} }, "Reveal", "primary"]],
  [MoveKind.NEXT, [{ next: {} }, "Next", "primary"]],
  [MoveKind.SKIP, [{ skip: {} }, "Skip", "plain"]],
  [MoveKind.BUY, [{ buy: {} }, "Buy", "plain"]],
  [MoveKind.PASS, [{ pass: {} }, "Pass", "plain"]],
  [MoveKind.REPLACE, [{ replace: {} }, "Replace a song that won't play", "menu"]],
  [MoveKind.FINISH, [{ finish: {} }, "Finish the match", "menu"]],
  [MoveKind.PAUSE, [{ pause: {} }, "Pause for a break", "menu"]],
  [MoveKind.RESUME, [{ resume: {} }, "Resume", "primary"]],
]);

/** No `seat` means the host. */
function controlsFor(room: Room, match: Match, allowed: AllowedMove, seat?: number): Control[] {
  const price = allowed.cost ? ` for ${count(allowed.cost, "token")}` : "";
  // Given `match`, the SDK refuses a move that was meant for another card, and names each player
  // by id, which stays right if the seats close up.
  const move = (kind: MoveInit) =>
    room.act(async (session) => {
      if (kind.reveal && seat !== undefined) await room.draft(match, seat).send();
      await session.move({ ...kind, seat }, match);
    });
  const who = seat === undefined ? "The host" : nameOf(match, seat);
  const control = (label: string, look: Look, kind: MoveInit, askWho = false): Control => ({
    label: label + price,
    look,
    askWho,
    movers: [{ label: who, act: () => move(kind) }],
  });
  const forEachSeat = (make: (name: string, other: number) => Control) =>
    allowed.seats.map((other) => make(nameOf(match, other), other));
  const plain = PLAIN_MOVES.get(allowed.kind);
  if (plain) return [control(plain[1], plain[2], plain[0])];
  switch (allowed.kind) {
    case MoveKind.CHALLENGE:
      // Only the call, because the first to call gets it. The answer is a tap on the timeline.
      if (match.turn?.challenge) return [];
      return [
        control(
          "Challenge",
          room.live.mySeats.length > 1 ? "plain" : "primary",
          { challenge: {} },
          true,
        ),
      ];
    case MoveKind.OVERRIDE:
      return forEachSeat((name, authorSeat) =>
        control(`Accept ${name}'s answer`, "plain", { override: { authorSeat } }, true),
      );
    case MoveKind.TAKE_BACK:
      return allowed.turns.map(({ number, seat }, index) => {
        const which = index > 0 && seat === allowed.seats[0] ? "previous turn" : "turn";
        const label = `Take back ${nameOf(match, seat)}'s ${which}`;
        return control(label, "menu", { takeBack: { turn: number } });
      });
    case MoveKind.PASS_OVER:
      return forEachSeat((name) => control(`Pass over ${name}`, "menu", { passOver: {} }));
    case MoveKind.REMOVE:
      return forEachSeat((name, targetSeat) =>
        control(`Remove ${name}`, "menu", { remove: { targetSeat } }),
      );
    case MoveKind.LEAVE:
      return peopleIn(match.players[seat ?? -1])
        .filter(({ accessId }) => accessId === room.live.accessId)
        .map(({ name, playerId }) => control(`Leave as ${name}`, "menu", { leave: {}, playerId }));
    default:
      return [];
  }
}

/** The same move by several of this device's players is one control. */
function allControls(room: Room, match: Match): Control[] {
  const { mySeats, isHost } = room.live;
  const lists = mySeats.map((seat) => [match.players[seat]?.allowedMoves, seat] as const);
  const byLabel = new Map<string, Control>();
  for (const [moves, seat] of isHost ? [...lists, [match.hostMoves, undefined] as const] : lists) {
    for (const control of moves?.flatMap((each) => controlsFor(room, match, each, seat)) ?? []) {
      const same = byLabel.get(control.label);
      if (!same) byLabel.set(control.label, control);
      else if (seat !== undefined) same.movers.push(...control.movers);
    }
  }
  return [...byLabel.values()];
}

function perform(room: Room, { label, look, movers, askWho }: Control) {
  const [first] = movers;
  if (label === "Pass") for (const mover of movers) mover.act();
  else if (askWho && room.live.mySeats.length > 1) room.ask(`${label}: who?`, movers);
  else if (look === "menu" && first) room.ask(`${label}?`, [{ label: "Yes", act: first.act }]);
  else first?.act();
}

/** The buttons of this device's players, and the host's if it is the host. */
export function controls(room: Room, match: Match, more: Option[] = []) {
  const { isHost, mySeats } = room.live;
  const all = allControls(room, match).map((each) => ({ ...each, act: () => perform(room, each) }));
  const buttons = (look: Look) =>
    all.filter((each) => each.look === look).map(({ label, act }) => room.button(label, act, look));
  const main = [];
  if (match.finished && (isHost || mySeats.length > 0)) {
    main.push(room.button("Rematch", () => room.act((session) => session.rematch()), "primary"));
  }
  if (match.phase === Phase.LOBBY) {
    const standsIn = match.stalled && !match.paused && mySeats.length > 0;
    if ((isHost || standsIn) && match.players.length > 0) {
      main.push(room.button("Start", () => room.act((session) => session.start()), "primary"));
    }
    if (isHost) main.push(room.button("Settings", () => showSettings(room)));
  }
  const rare = [
    ...all.filter((each) => each.look === "menu"),
    ...hostingOptions(room, match),
    ...more,
  ];
  return html`<nav class="controls">
    ${main} ${buttons("primary")} ${buttons("plain")}
    ${rare.length ? room.button("More", () => room.ask("More", rare), "more") : nothing}
  </nav>`;
}

/** The open question. Its options act on the view in which it was asked. */
export function dialog(room: Room) {
  if (!room.dialog) return nothing;
  const { question, options, content } = room.dialog;
  const closeAnd = (act?: () => unknown) => () => {
    room.dialog = undefined;
    act?.();
  };
  return html`<div class="cover"><div class="panel" role="dialog" aria-label=${question}>
    <h2>${question}</h2>
    ${content?.()} ${options.map(({ label, act }) => room.button(label, closeAnd(act)))}
    ${room.button(options.length ? "Cancel" : "Done", closeAnd(), "close")}
  </div></div>`;
}
