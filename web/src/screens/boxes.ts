// The boxes for a guess.
import type { Match } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { live } from "lit-html/directives/live.js";
import type { FieldName, Guess } from "../match/guess.ts";
import type { Room } from "../match/room.ts";
import { cardOf, nameOf } from "../match/view.ts";
import { t } from "../words.ts";
import { namingRule } from "./summary.ts";

/**
 * A secret box shows only what has been typed into it since it got the focus. So whoever is handed
 * the device can read nothing, and its author can still type something else.
 */
const openBoxes = new WeakSet<Element>();

function box(room: Room, guess: Guess, name: FieldName) {
  const field = guess.fields[name];
  const focused = document.activeElement;
  const isHidden = guess.isSecret && !(focused?.id === name && openBoxes.has(focused));
  const onInput = (event: Event) => {
    const input = event.target as HTMLInputElement;
    openBoxes.add(input);
    guess.type(name, input.value);
    room.redraw();
  };
  const onBlur = (event: Event) => {
    openBoxes.delete(event.target as Element);
    guess.sendSoon();
    room.redraw();
  };
  const label = t(`guess.${name}`);
  const placeholder = isHidden && field.text ? t("guess.hidden", { field: label }) : label;
  return html`<input id=${name} aria-label=${placeholder} placeholder=${placeholder} autocomplete="off"
    spellcheck="false" maxlength=${name === "year" ? 4 : 200} inputmode=${name === "year" ? "numeric" : "text"}
    aria-invalid=${field.isUnreadable} .value=${live(isHidden ? "" : field.text)}
    @input=${onInput} @blur=${onBlur} />`;
}

function stateOf(guess: Guess, isChallenger: boolean): string {
  const { title, artist, year } = guess.fields;
  if (year.isUnreadable) return t("guess.yearHint");
  if (isChallenger) return "";
  if (guess.mateIsTyping) {
    const theirs = [title, artist, year].filter(({ stored, value }) => stored && stored !== value);
    const text = guess.isSecret ? "" : theirs.map(({ stored }) => `“${stored}”`).join(" ");
    return `${t("guess.mateTyping")} ${text}`;
  }
  if (guess.hasUnseen && !guess.typed) return t("guess.unseen");
  if (!guess.isStored) return guess.typed ? t("guess.sending") : "";
  return guess.typed ? t("guess.stored") : "";
}

export function boxes(room: Room, match: Match, seat: number) {
  const { answers } = room;
  const guess = answers.guessOf(seat);
  const isChallenger = !match.crowd && seat !== match.activeSeat;
  // The device has been with a challenger, whose keys must not reach this answer.
  if (guess.isSecret && match.turn?.challenge && !isChallenger && !answers.reopened) {
    const name = nameOf(match, seat);
    const reopen = () =>
      room.confirm(t("ask.isAuthor", { name }), () => {
        answers.reopened = true;
      });
    return room.button(t("guess.reopen", { name }), reopen);
  }
  const rule = namingRule(match);
  if (!rule) return nothing;
  return keyed(
    `${cardOf(match)}/${seat}`,
    html`<fieldset class="guess">
      <legend>${rule}</legend>
      ${box(room, guess, "title")} ${box(room, guess, "artist")}
      ${match.settings?.yearToWin ? box(room, guess, "year") : nothing}
      <p class="state" role="status">${stateOf(guess, isChallenger)}</p>
    </fieldset>`,
  );
}
