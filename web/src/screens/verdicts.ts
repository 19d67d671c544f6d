// Says in words where a card lies, and how each try at it came out.
import {
  type Attempt,
  CardFate,
  type Match,
  NameRule,
  type Result,
  Verdict,
} from "@yearworm/client";
import { nameOf, playerAt } from "../match/view.ts";
import { t } from "../words.ts";

const VERDICTS = new Map([
  [Verdict.RIGHT, "right"],
  [Verdict.NEAR_MISS, "near"],
]);

export function slotLabel(match: Match, seat: number | undefined, slot: number): string {
  const cards = playerAt(match, seat)?.timeline ?? [];
  const [from, to] = [cards[slot - 1]?.year, cards[slot]?.year];
  if (from && to) return t("slot.between", { from, to });
  return from ? t("slot.after", { year: from }) : t("slot.before", { year: to });
}

/** Where the face-down card has been put, and where a challenger says it goes. */
export function picks(match: Match): string[] {
  const { turn, activeSeat } = match;
  if (!turn || turn.result) return [];
  return [{ seat: activeSeat, slot: turn.slot }, turn.challenge].flatMap((each) =>
    each?.slot === undefined
      ? []
      : t("says", {
          name: nameOf(match, each.seat),
          slot: slotLabel(match, activeSeat, each.slot),
        }),
  );
}

/** Each field has a verdict of its own, whatever the guess as a whole has earned. */
export function fieldVerdicts({
  guess,
  titleVerdict,
  artistVerdict,
  yearRight,
}: Attempt): string[] {
  const word = (verdict: Verdict) => VERDICTS.get(verdict) ?? "wrong";
  return [
    guess?.title && t("verdict.title", { text: guess.title, verdict: word(titleVerdict) }),
    guess?.artist && t("verdict.artist", { text: guess.artist, verdict: word(artistVerdict) }),
    guess?.year && t("verdict.year", { text: guess.year, verdict: yearRight ? "right" : "wrong" }),
  ].flatMap((text) => text || []);
}

/** Why a try did not get the card, or a token, that it seemed to have earned. */
function shortfall({ settings }: Match, result: Result, attempt: Attempt): string {
  const { guess, slotRight, nameRight, yearRight } = attempt;
  const { nameToWin, nameBonus, yearToWin } = settings ?? {};
  if (slotRight && nameToWin !== NameRule.NONE && !nameRight) {
    return t("verdict.needsName", {
      fields: nameToWin === NameRule.TITLE_OR_ARTIST ? "either" : "both",
    });
  }
  if (slotRight && yearToWin && !yearRight) return t("verdict.needsYear");
  if (attempt !== result.placement || !guess || nameBonus === NameRule.NONE) return "";
  if (!nameRight) return nameBonus === NameRule.TITLE_AND_ARTIST ? t("verdict.needsBoth") : "";
  return result.tokenEarned ? "" : t("verdict.tokensFull");
}

function describe(match: Match, result: Result, attempt: Attempt): string {
  const { slot, slotRight, overridden } = attempt;
  const isOwn = attempt === result.placement;
  return [
    t(
      slot === undefined ? "verdict.noSlot" : slotRight ? "verdict.rightSlot" : "verdict.wrongSlot",
    ),
    ...fieldVerdicts(attempt),
    overridden && t("verdict.accepted"),
    shortfall(match, result, attempt),
    isOwn && result.tokenEarned && t("verdict.tokenEarned"),
    isOwn && result.tokenLost && t("verdict.tokenLost"),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** A line for each try at the revealed card. In Together, only for those of `seats`. */
export function verdicts(match: Match, seats: number[]): string[] {
  const line = (seat: number | undefined, text: string) =>
    t("addressed", { name: nameOf(match, seat), text });
  const result = match.turn?.result;
  if (!result) return [];
  if (!match.crowd) {
    return [result.placement, result.challenge].flatMap((attempt) =>
      attempt ? line(attempt.seat, describe(match, result, attempt)) : [],
    );
  }
  return seats.map((seat) => {
    const own = playerAt(match, seat)?.result;
    if (own?.fate === CardFate.BOUGHT) return line(seat, t("verdict.bought"));
    return line(seat, own?.placement ? describe(match, own, own.placement) : t("verdict.noAnswer"));
  });
}
