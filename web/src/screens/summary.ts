// A match's settings in words.
import { type Match, Mode, NameRule } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { isCoOp } from "../match/view.ts";
import { type Key, listOf, t } from "../words.ts";

export const BUILT_IN_DECK = "builtin";
export const TAG_FOR_CHILDREN = "family-friendly";

export const MODES = new Map<Mode, [name: Key, pitch: Key]>([
  [Mode.ORIGINAL, ["mode.original", "pitch.original"]],
  [Mode.CHILL, ["mode.chill", "pitch.chill"]],
  [Mode.PRO, ["mode.pro", "pitch.pro"]],
  [Mode.QUICK_FIRE, ["mode.quickFire", "pitch.quickFire"]],
  [Mode.EXPERT, ["mode.expert", "pitch.expert"]],
  [Mode.CO_OP, ["mode.coOp", "pitch.coOp"]],
]);

export const deckLabel = (name: string) => (name === BUILT_IN_DECK ? t("deck.builtIn") : name);

export const tagLabel = (tag: string) => (tag === TAG_FOR_CHILDREN ? t("tag.children") : tag);

export function summary({ settings, round }: Match) {
  return [
    settings?.together && t("together"),
    t(MODES.get(settings?.mode ?? Mode.ORIGINAL)?.[0] ?? "mode.original"),
    t("summary.target", { count: settings?.target }),
    settings?.rounds && t("summary.round", { round: round || 1, rounds: settings.rounds }),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The songs that will be dealt. */
export function songs({ settings }: Match) {
  const { decks = [], tags = [], minYear, maxYear, excludeExplicit } = settings ?? {};
  return [
    t("summary.decks", { decks: listOf((decks.length ? decks : [BUILT_IN_DECK]).map(deckLabel)) }),
    tags.length && t("summary.tags", { tags: tags.map(tagLabel).join(", ") }),
    minYear && t("summary.from", { year: minYear }),
    maxYear && t("summary.until", { year: maxYear }),
    !minYear && !maxYear && t("summary.allYears"),
    excludeExplicit && t("setting.excludeExplicit"),
  ]
    .filter(Boolean)
    .join(" · ");
}

const fieldsOf = (rule?: NameRule) => (rule === NameRule.TITLE_OR_ARTIST ? "either" : "both");

/** What naming the song is good for. Empty if nothing. */
export function namingRule({ settings }: Match): string {
  const { nameToWin, nameBonus, yearToWin } = settings ?? {};
  const named = nameToWin !== NameRule.NONE;
  if (named && yearToWin) return t("naming.toWinWithYear", { fields: fieldsOf(nameToWin) });
  if (named) return t("naming.toWin", { fields: fieldsOf(nameToWin) });
  if (yearToWin) return t("naming.yearToWin");
  return nameBonus === NameRule.NONE ? "" : t("naming.forToken", { fields: fieldsOf(nameBonus) });
}

/** The game in a few sentences, for a guest's first evening. */
export function introduction(match: Match) {
  const naming = namingRule(match);
  const tokens = match.settings?.together ? "together" : isCoOp(match) ? "coOp" : "turns";
  return html`<ol class="steps">
    <li>${t("intro.listen")}</li>
    <li>${t("intro.win", { count: match.settings?.target })}</li>
    ${naming ? html`<li>${naming}</li>` : nothing}
    <li>${t(`intro.tokens.${tokens}`)}</li>
  </ol>`;
}
