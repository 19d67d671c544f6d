// What the host does besides moving: the lobby's settings, and looking after the players.
import { type Match, MoveKind, NameRule, Phase, type Settings } from "@yearworm/client";
import { html } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { deckNames, yearworm } from "./api.ts";
import { qrCode } from "./media.ts";
import type { Option, Room } from "./room.ts";
import { enter, linkFor } from "./saved.ts";
import { MODES, peopleIn } from "./wording.ts";

const NUMBERS = {
  target: "Cards to win",
  rounds: "Most rounds",
  minYear: "From the year",
  maxYear: "Until the year",
  startingTokens: "Tokens at the start",
  previewSeconds: "Seconds to place",
  challengeWindowSeconds: "Seconds to challenge",
  turnSeconds: "Seconds for a turn",
};
const SWITCHES = {
  excludeExplicit: "Only songs known not to be explicit",
  forgiveTypos: "Forgive typos",
  yearToWin: "A card takes its exact year",
  refundWinningChallenge: "A winning challenge is free",
  allowLateJoins: "Let latecomers join",
  hostOnlyFinish: "Only the host may finish",
};
const NAME_RULES = new Map([
  [NameRule.NONE, "off"],
  [NameRule.TITLE_OR_ARTIST, "title or artist"],
  [NameRule.TITLE_AND_ARTIST, "title and artist"],
]);

/** Each field changes the lobby as soon as it is set. An empty number restores its default. */
export function showSettings(room: Room) {
  let [decks, tags]: [string[], string[]] = [[], []];
  const listSongs = async () => {
    decks = await deckNames();
    const chosen = room.live.view.settings?.decks ?? [];
    const described = await Promise.all(chosen.map((deck) => yearworm.deck.getDeck({ deck })));
    tags = described.flatMap((each) => each.tags.slice(0, 40).map(({ tag }) => tag));
  };
  const change = (name: string, value: unknown) =>
    room.act(async (session) => {
      await session.updateLobby({ [name]: value });
      if (name === "decks") await listSongs();
    });
  const input = (event: Event) => event.target as HTMLInputElement;

  const form = () => {
    const settings = room.live.view.settings as Settings;
    const select = (
      name: "mode" | "nameBonus" | "nameToWin",
      label: string,
      words: Map<number, string>,
    ) =>
      html`<label>${label}
        <select name=${name} @change=${(event: Event) => change(name, Number(input(event).value))}>
          ${[...words].map(([value, text]) => html`<option value=${value} .selected=${value === settings[name]}>${text}</option>`)}
        </select></label>`;
    const list = (name: "decks" | "tags", label: string, known: string[]) => {
      const onChange = (event: Event) => {
        const ticked = (event.currentTarget as Element).querySelectorAll<HTMLInputElement>(
          ":checked",
        );
        change(
          name,
          [...ticked].map(({ value }) => value),
        );
      };
      const box = (value: string) =>
        keyed(
          value,
          html`<label class="tick"><input type="checkbox" name=${name} value=${value}
          .checked=${settings[name].includes(value)} />${value}</label>`,
        );
      return html`<fieldset class="ticks" @change=${onChange}><legend>${label}</legend>
        ${[...new Set([...known, ...settings[name]])].map(box)}</fieldset>`;
    };
    const number = ([name, label]: [string, string]) =>
      html`<label>${label}<input name=${name} type="number" .value=${`${settings[name as keyof typeof NUMBERS] ?? ""}`}
        @change=${(event: Event) => change(name, input(event).value ? Number(input(event).value) : undefined)} /></label>`;
    const tick = ([name, label]: [string, string]) =>
      html`<label class="tick"><input type="checkbox" name=${name} .checked=${Boolean(settings[name as keyof typeof SWITCHES])}
        @change=${(event: Event) => change(name, input(event).checked)} />${label}</label>`;
    // Drawn anew after a refusal, so that the fields show the settings in force.
    return keyed(
      room.notice,
      html`<div class="settings">
      ${select("mode", "Mode", new Map([...MODES].map(([mode, words]) => [mode, words.join(": ")])))}
      ${list("decks", "Decks", decks)} ${list("tags", "Only songs with one of these tags", tags)}
      ${Object.entries(NUMBERS).map(number)}
      ${select("nameBonus", "A token for naming", NAME_RULES)}
      ${select("nameToWin", "A card takes naming", NAME_RULES)}
      ${Object.entries(SWITCHES).map(tick)}
    </div>`,
    );
  };
  room.ask("Settings", [], form);
  room.act(listSongs);
}

function askForText(room: Room, question: string, label: string, then: (text: string) => void) {
  let text = "";
  const onInput = (event: Event) => {
    text = (event.target as HTMLInputElement).value.trim();
  };
  const box = () => html`<input id="answer" aria-label=${question} @input=${onInput} />`;
  room.ask(question, [{ label, act: () => text && then(text) }], box);
}

// A token cannot gain a seat, so the host joins with a new one and hands it the role.
const takeSeat = (room: Room, match: Match) => (name: string) =>
  room.act(async (session) => {
    const seated = await yearworm.joinMatch(match.linkCode || match.joinCode, [name]);
    await session.transferHost(seated.accessId);
    enter(seated);
  });

/** The host's entries for the menu. */
export function hostingOptions(room: Room, match: Match): Option[] {
  if (!room.live.isHost || match.finished) return [];
  const options: Option[] = [];
  const add = (label: string, act: () => void) => options.push({ label, act });
  const addConfirmed = (label: string, act: () => void) =>
    add(label, () => room.ask(`${label}?`, [{ label: "Yes", act }]));
  if (match.phase === Phase.LOBBY && room.live.mySeats.length === 0) {
    add("Take a seat on this device", () =>
      askForText(room, "Your name", "Join", takeSeat(room, match)),
    );
  }
  if (match.hostMoves.some(({ kind }) => kind === MoveKind.CORRECT)) {
    const correct = (year: string) =>
      room.act((session) =>
        session.move({ correct: { year: Number(year.slice(0, 9)) | 0 } }, match),
      );
    add("Correct the year", () =>
      askForText(room, "When did it first come out?", "Correct it", correct),
    );
  }
  for (const player of match.players.filter(({ departed }) => !departed)) {
    for (const { name, playerId } of player.members) {
      addConfirmed(`Remove ${name} from ${player.name}`, () =>
        room.act((session) => session.move({ remove: { targetPlayerId: playerId } }, match)),
      );
    }
    for (const { name, playerId } of peopleIn(player)) {
      const handOver = () =>
        room.act(async (session) => {
          const { matchId, accessToken } = await session.reassignSeat({ playerId }, match);
          const link = linkFor({ match: matchId, token: accessToken });
          room.ask(`Only ${name} should scan this`, [], () => qrCode(link, "Takes over the seat"));
        });
      addConfirmed(`Move ${name} to another phone`, handOver);
    }
  }
  return options;
}
