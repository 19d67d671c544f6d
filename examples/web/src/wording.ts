// Says in words what a view holds.
import {
  type Attempt,
  CardFate,
  Clock,
  EndReason,
  type Match,
  type Member,
  Mode,
  MoveKind,
  NameRule,
  Phase,
  type Player,
  type Result,
  Verdict,
} from "@yearworm/client";

export const MODES = new Map([
  [Mode.ORIGINAL, ["Original", "place the song"]],
  [Mode.CHILL, ["Chill", "easier tokens"]],
  [Mode.PRO, ["PRO", "place it and name it"]],
  [Mode.QUICK_FIRE, ["Quick Fire", "against the clock"]],
  [Mode.EXPERT, ["Expert", "name and exact year"]],
  [Mode.CO_OP, ["Co-op", "all together"]],
]);

/** The clocks that are worth a countdown. */
export const CLOCKS = new Map([
  [Clock.PREVIEW, "to place"],
  [Clock.CHALLENGE_WINDOW, "to challenge"],
  [Clock.CHALLENGE_ANSWER, "to answer"],
  [Clock.TURN, "for this turn"],
  [Clock.RESULT, "for this result"],
]);

const END_REASONS = new Map([
  [EndReason.TARGET_REACHED, "The target was reached. Among those at the target, tokens decide."],
  [EndReason.DECK_EMPTY, "The deck ran out of songs."],
  [EndReason.FINISHED_EARLY, "The match was finished early."],
  [EndReason.NOBODY_LEFT, "Everyone left."],
  [EndReason.OPERATOR, "The server's operator ended the match."],
  [EndReason.EXPIRED, "Nobody moved for too long."],
  [EndReason.ROUNDS_PLAYED, "All the rounds are played."],
  [EndReason.OUT_OF_TOKENS, "A lost card took the last token."],
]);

const VERDICTS = new Map([
  [Verdict.RIGHT, "right"],
  [Verdict.NEAR_MISS, "nearly right"],
  [Verdict.WRONG, "wrong"],
]);

export const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const nameOf = (match: Match, seat?: number) => match.players[seat ?? -1]?.name ?? "";

/** A team's members, or the single player. */
export const peopleIn = (player?: Player): (Player | Member)[] =>
  player?.members.length ? player.members : player ? [player] : [];

export function summary({ settings, round }: Match) {
  const mode = MODES.get(settings?.mode ?? Mode.ORIGINAL)?.[0];
  const rounds = settings?.rounds ? ` · round ${round || 1} of ${settings.rounds}` : "";
  return `${mode} · ${settings?.target} cards to win${rounds}`;
}

export const leftOut = (start: { heldBackSongs: number; unmarkedSongs: number }) =>
  [
    start.heldBackSongs && `Held back for a doubtful year: ${count(start.heldBackSongs, "song")}.`,
    start.unmarkedSongs && `Not known to be clean: ${count(start.unmarkedSongs, "song")}.`,
  ]
    .filter(Boolean)
    .join(" ");

export const endReason = (match: Match) => END_REASONS.get(match.endReason) ?? "";

export function slotLabel(match: Match, slot: number): string {
  const cards = match.players[match.activeSeat ?? -1]?.timeline ?? [];
  const [before, after] = [cards[slot - 1]?.year, cards[slot]?.year];
  if (before && after) return `${before} to ${after}`;
  return before ? `${before} or later` : `${after} or earlier`;
}

/** Where the face-down card has been put, and where a challenger says it goes. */
export function picks(match: Match): string[] {
  const { turn, activeSeat } = match;
  if (!turn || turn.result) return [];
  return [{ seat: activeSeat, slot: turn.slot }, turn.challenge].flatMap((each) =>
    each?.slot === undefined
      ? []
      : `${nameOf(match, each.seat)} says ${slotLabel(match, each.slot)}`,
  );
}

/** One line on where the match stands, as told to a device that plays `mySeats`. */
export function headline(match: Match, mySeats: number[]): string {
  // A device that is passed round says whom it is speaking to.
  const says = (seat: number | undefined, toMe: string, toOthers: string) => {
    if (!mySeats.includes(seat ?? -1)) return `${nameOf(match, seat)} ${toOthers}`;
    return mySeats.length > 1 ? `${nameOf(match, seat)}: ${toMe}` : toMe;
  };
  const { activeSeat, turn, winnerSeats } = match;
  if (match.paused) return "Paused, until the host resumes";
  switch (match.phase) {
    case Phase.LOBBY:
      return mySeats.length === 0 ? "Scan to join" : "You're in!";
    case Phase.READY:
      return says(activeSeat, "Your turn. Ready?", "is about to press play");
    case Phase.LISTENING:
      return says(activeSeat, "Your turn. When did it come out?", "is listening");
    case Phase.PLACED: {
      const moves = match.players[activeSeat ?? -1]?.allowedMoves ?? [];
      const mayReveal = moves.some(({ kind }) => kind === MoveKind.REVEAL);
      const toMe = mayReveal ? "Sure? Then reveal the card." : "Will anyone challenge?";
      return says(activeSeat, toMe, "has placed the card");
    }
    case Phase.CHALLENGED:
      if (turn?.challenge?.lapsed) return "The challenge got no answer";
      return says(turn?.challenge?.seat, "You challenge!", "challenges!");
    case Phase.TIMED_OUT:
      return says(activeSeat, "Time's up. You can still name it.", "ran out of time");
    case Phase.RESULT: {
      const owner = turn?.result?.ownerSeat;
      if (owner === undefined) return "Nobody wins this card";
      if (turn?.result?.fate === CardFate.BOUGHT) return says(owner, "You buy it", "buys the card");
      if (turn?.result?.fate === CardFate.STOLEN)
        return says(owner, "You steal it!", "steals the card!");
      return says(owner, "You win the card!", "wins the card!");
    }
    default:
      if (match.settings?.mode === Mode.CO_OP && turn?.number)
        return winnerSeats.length ? "You win together!" : "The songs win this time";
      if (winnerSeats.length > 3) return `${winnerSeats.length} players share the win!`;
      if (winnerSeats.length === 0) return "The match is over";
      if (winnerSeats.length === 1) return says(winnerSeats[0], "You win!", "wins!");
      return `${winnerSeats.map((seat) => nameOf(match, seat)).join(" and ")} share the win!`;
  }
}

// Each field has a verdict of its own, whatever the guess as a whole has earned.
function describe(match: Match, result: Result, attempt: Attempt): string {
  const { guess, slot, slotRight, nameRight, yearRight } = attempt;
  const { nameToWin, nameBonus, yearToWin } = match.settings ?? {};
  const isActive = attempt === result.placement;
  const parts = [slot === undefined ? "no place picked" : `${slotRight ? "right" : "wrong"} place`];
  if (guess?.title) parts.push(`title “${guess.title}” ${VERDICTS.get(attempt.titleVerdict)}`);
  if (guess?.artist) parts.push(`artist “${guess.artist}” ${VERDICTS.get(attempt.artistVerdict)}`);
  if (guess?.year) parts.push(`year ${guess.year} ${yearRight ? "right" : "wrong"}`);
  if (attempt.overridden) parts.push("the name is accepted");
  if (slotRight && nameToWin !== NameRule.NONE && !nameRight) {
    const joint = nameToWin === NameRule.TITLE_AND_ARTIST ? "and" : "or";
    parts.push(`the card takes the title ${joint} the artist too`);
  } else if (slotRight && yearToWin && !yearRight) {
    parts.push("the card takes the exact year too");
  } else if (isActive && guess && !nameRight && nameBonus === NameRule.TITLE_AND_ARTIST) {
    parts.push("a token takes both title and artist");
  }
  if (isActive && result.tokenEarned) parts.push("+1 token");
  if (isActive && result.tokenLost) parts.push("−1 token for the lost card");
  return `${nameOf(match, attempt.seat)}: ${parts.join(" · ")}`;
}

/** How each try at the revealed card came out. */
export function verdicts(match: Match): string[] {
  const result = match.turn?.result;
  if (!result) return [];
  return [result.placement, result.challenge].flatMap((attempt) =>
    attempt ? describe(match, result, attempt) : [],
  );
}
