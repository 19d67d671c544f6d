// Reads what several screens need out of a view.
import {
  type AllowedMove,
  type Clock,
  type Match,
  type Member,
  Mode,
  type MoveKind,
  NameRule,
  Phase,
  type Player,
  timestampMs,
} from "@yearworm/client";
import { t } from "../words.ts";

/** In a crowd, a view has only this device's seats and the leaders. */
export const playerAt = ({ players, crowd }: Match, seat?: number) =>
  players.find((player, index) => (player.seat ?? index) === seat) ??
  crowd?.leaders.find((player) => player.seat === seat);

export const isCoOp = ({ settings }: Match) => settings?.mode === Mode.CO_OP;

export const nameOf = (match: Match, seat?: number) =>
  isCoOp(match) ? t("everyone") : (playerAt(match, seat)?.name ?? "");

/** A team's members, or the single player. */
export const peopleIn = (player?: Player): (Player | Member)[] =>
  player?.members.length ? player.members : player ? [player] : [];

export const cardCount = (player: Player) => player.cardCount || player.timeline.length;

/** Whether `players` has every seat. */
export const listsEveryone = ({ crowd, players }: Match) =>
  !crowd || crowd.seats <= players.filter(({ departed }) => !departed).length;

/** The move as the view lists it for `seat`, or without one for the host. */
export const allowed = (match: Match, kind: MoveKind, seat?: number): AllowedMove | undefined =>
  (seat === undefined ? match.hostMoves : playerAt(match, seat)?.allowedMoves)?.find(
    (move) => move.kind === kind,
  );

/** Names the card in play. */
export const cardOf = ({ matchId, turn }: Match) => `${matchId}/${turn?.draw}`;

/** Whether the card is face down, and its song may be heard. */
export const isAudible = ({ phase }: Match) =>
  [Phase.LISTENING, Phase.PLACED, Phase.CHALLENGED].includes(phase);

export const needsName = ({ settings }: Match) =>
  settings?.nameToWin !== NameRule.NONE || Boolean(settings.yearToWin);

/** Whether one of the clocks runs, or stands in a pause. */
export const hasClock = ({ deadlines, pausedClocks }: Match, ...clocks: Clock[]) =>
  [...deadlines, ...pausedClocks].some(({ clock }) => clocks.includes(clock));

/** When the first of the clocks runs out, in the server's time. */
export const endOf = ({ deadlines }: Match, ...clocks: Clock[]) =>
  Math.min(
    ...deadlines.flatMap(({ clock, expireTime }) =>
      expireTime && clocks.includes(clock) ? timestampMs(expireTime) : [],
    ),
  );

/** The seat that has called a challenge and has yet to answer. */
export const awaitedChallenger = ({ turn, finished }: Match) =>
  finished || turn?.result || turn?.challenge?.lapsed || turn?.challenge?.slot !== undefined
    ? undefined
    : turn?.challenge?.seat;
