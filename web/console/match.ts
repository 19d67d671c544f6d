// One match: its players, and its history.
import { type JsonObject, type JsonValue, toJson } from "@bufbuild/protobuf";
import {
  type Card,
  type Event,
  EventSchema,
  type Match,
  Mode,
  type Player,
} from "@yearworm/client";
import { html, nothing } from "lit-html";
import { go, type Page } from "./frame.ts";
import { phaseOf } from "./matches.ts";
import { guarded, inWords, link, pager, table, timeOf } from "./parts.ts";
import { server, session } from "./session.ts";

// These say nothing to a reader, or are shown in another way.
const LEFT_OUT = new Set(["card", "accessId", "hostAccessId", "playerId", "linkCode", "qrPayload"]);

/** Any event's fields in words, so that a new kind of event needs nothing here. */
function describe(value: JsonValue, name: string, nameOf: (seat: number) => string): string {
  if (Array.isArray(value)) return value.map((each) => describe(each, name, nameOf)).join(", ");
  if (typeof value === "number" && /[sS]eats?$|Order$/.test(name)) return nameOf(value);
  if (/^(fate|reason|clock|mode|\w+Verdict|name(Bonus|ToWin))$/.test(name)) {
    return inWords(`${value}`.replace(/^(\w+_(FATE|REASON|RULE)|CLOCK|MODE|VERDICT)_/, ""));
  }
  if (typeof value !== "object" || value === null) return `${value}`;
  const word = ([key, inner]: [string, JsonValue]) => {
    const text = describe(inner, key, nameOf);
    if (key === "seat" || key === "result") return text;
    if (inner === true) return inWords(key);
    return typeof inner === "object" ? `${inWords(key)} (${text})` : `${inWords(key)}: ${text}`;
  };
  return Object.entries(value)
    .filter(([key]) => !LEFT_OUT.has(key))
    .map(word)
    .join("; ");
}

function cardIn({ kind: { value } }: Event): Card | undefined {
  if (value && "result" in value) return value.result?.card;
  return value && "card" in value ? value.card : undefined;
}

/** The card, with a link to its song in each of the match's decks. */
function cardView({ title, artist, year, songKey }: Card, { settings }: Match) {
  const decks = settings?.decks.length ? settings.decks : ["builtin"];
  const links = decks.map(
    (deck) => html` ${link({ page: "deck", deck, key: songKey }, `in ${deck}`)}`,
  );
  return html`<b>${title}</b> by ${artist}, ${year}${songKey ? links : nothing}. `;
}

function eventView(event: Event, match: Match) {
  const nameOf = (seat: number) =>
    match.players.find((each) => each.seat === seat)?.name ??
    (match.crowd ? undefined : match.players[seat]?.name) ??
    `seat ${seat}`;
  const [kind = "", fields = {}] =
    Object.entries(toJson(EventSchema, event) as JsonObject)[0] ?? [];
  const card = cardIn(event);
  return html`<p><span class="kind">${inWords(kind)}</span>
    ${card ? cardView(card, match) : nothing}${describe(fields, kind, nameOf)}</p>`;
}

const playerRow = ({
  name,
  members,
  departed,
  place,
  rank,
  cardCount,
  timeline,
  tokens,
}: Player) => [
  name + (departed ? " (left)" : ""),
  members.map((member) => member.name).join(", "),
  rank || place || "",
  cardCount || timeline.length,
  tokens,
];

function operatorsButtons({ matchId, finished }: Match) {
  const end = () => server.admin.endMatch({ matchId }).then(() => "The match has ended.");
  const erase = () => server.admin.deleteMatch({ matchId }).then(() => go({ page: "matches" }));
  return html`<div class="row">
    ${finished ? nothing : guarded("End the match", "It ends as it stands.", end)}
    ${guarded("Delete the match", "It is erased for good, with its history.", erase)}
  </div>`;
}

export const matchPage: Page = async (place) => {
  const { id: matchId = "", from = "" } = place;
  const [{ match }, { updates, nextPageToken }] = await Promise.all([
    server.game.getMatch({ matchId }),
    server.game.listUpdates({ matchId, pageSize: 100, pageToken: from }),
  ]);
  if (!match) return nothing;
  const { settings, crowd } = match;
  const players = crowd && match.players.length < crowd.seats ? crowd.leaders : match.players;
  const history = updates.map(({ version, time, events }) => [
    version,
    timeOf(time),
    events.map((event) => eventView(event, match)),
  ]);
  return html`<h1 class=${match.finished ? "" : "live"}>Match <code>${match.matchId}</code></h1>
    <p class="facts">${phaseOf(match)} · ${inWords(Mode[settings?.mode ?? 0])}
      ${crowd ? `· together, ${crowd.seats} seats` : nothing} · code ${match.joinCode}
      ${match.rematchId ? html`· ${link({ page: "match", id: match.rematchId }, "its rematch")}` : nothing}
    </p>
    ${session?.isOperator ? operatorsButtons(match) : nothing}
    <h2>${players === match.players ? "Players" : "Leaders"}</h2>
    ${table("Players", ["Name", "Members", "Place", "Cards", "Tokens"], players.map(playerRow), "Nobody has a seat.")}
    <h2>History</h2>
    ${table("History", ["Version", "Time", "What happened"], history, "Nothing more.")}
    ${pager(place, nextPageToken)}`;
};
