// Words a failure for the player. The server's own sentences are in English, and for developers too.
import { Code, NoAnswer, Refusal } from "@yearworm/client";
import { isKey, t } from "./words.ts";

/** The name of a setting as its field has it. `name` is as in the protos, or as in the SDK. */
export function settingLabel(name: string): string {
  const key = `setting.${name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())}`;
  return isKey(key) ? t(key) : t("settings");
}

function badSetting({ setting = "", min, max, value }: Refusal["parameters"]): string {
  if (min) return t("refusal.range", { setting: settingLabel(setting), min, max });
  if (value) return t("refusal.backwards", { value, max });
  return max
    ? t("refusal.tooMany", { setting: settingLabel(setting), max })
    : t("refusal.settings");
}

function deckTooSmall({ songs = "0", needed = "2", unmarked, held_back }: Refusal["parameters"]) {
  return [
    t("refusal.tooFewSongs", { songs: Number(songs), needed }),
    Number(held_back) > 0 ? t("news.heldBack", { count: Number(held_back) }) : "",
    Number(unmarked) > 0 ? t("news.unmarked", { count: Number(unmarked) }) : "",
  ].join(" ");
}

export function explain(error: unknown): string {
  if (error instanceof NoAnswer) return t("refusal.noAnswer");
  if (!(error instanceof Refusal)) {
    console.error(error);
    return t("refusal.fault");
  }
  const { reason, code, parameters } = error;
  if (reason === "BAD_SETTING") return badSetting(parameters);
  if (reason === "DECK_TOO_SMALL") return deckTooSmall(parameters);
  const key = `reason.${reason}`;
  if (isKey(key)) return t(key, { limit: "?", name: "?", deck: "?", ...parameters });
  if (mayPass(error)) return t("refusal.busy");
  // The buttons are the moves that were allowed, so the match has changed since.
  return code === Code.FailedPrecondition ? t("refusal.notNow") : t("refusal.other", { reason });
}

export const hasReason = (error: unknown, ...reasons: Refusal["reason"][]) =>
  error instanceof Refusal && reasons.includes(error.reason);

/** Whether the same call may succeed later. */
export const mayPass = (error: unknown) =>
  error instanceof NoAnswer ||
  (error instanceof Refusal && [Code.Unavailable, Code.ResourceExhausted].includes(error.code));
