// The list of matches.
import { EndReason, type Match, type MatchSummary, Phase } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { go, onSubmit, type Page } from "./frame.ts";
import { count, field, inWords, link, pager, table, timeOf } from "./parts.ts";
import { server, session } from "./session.ts";

const PAGE_SIZE = 25;
const NAMES_SHOWN = 6;

export const phaseOf = ({ phase, paused, round, endReason }: Match) =>
  phase === Phase.FINISHED
    ? inWords(EndReason[endReason])
    : `${inWords(Phase[phase])}${round ? `, round ${round}` : ""}${paused ? ", paused" : ""}`;

function playersOf({ players, crowd }: Match) {
  const seats = players.length
    ? players.filter(({ departed }) => !departed)
    : (crowd?.leaders ?? []);
  const names = seats.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const more = (crowd?.seats ?? seats.length) - names.length;
  return names.join(", ") + (more > 0 ? ` and ${count(more)} more` : "");
}

/** Only a match in play is read. The summary says enough of the others. */
async function stateOf({ matchId, finished, started, endReason, players }: MatchSummary) {
  if (finished) {
    const ending = started === false ? "never started" : inWords(EndReason[endReason]);
    return [endReason ? ending : "finished", players ?? ""];
  }
  return server.game.getMatch({ matchId }).then(
    ({ match }) => (match ? [phaseOf(match), playersOf(match)] : ["", ""]),
    (error: Error) => [error.message, ""],
  );
}

export const matchesPage: Page = async (place) => {
  const { state = "live", app = "", from = "" } = place;
  const finished = state === "all" ? undefined : state === "finished";
  const request = { finished, pageSize: PAGE_SIZE, pageToken: from };
  const { matches, nextPageToken } = await (session?.isOperator
    ? server.admin.listMatches({ ...request, app })
    : server.game.findMatches(request));
  const rows = await Promise.all(
    matches.map(async (match) => [
      link({ page: "match", id: match.matchId }, html`<code>${match.matchId.slice(0, 8)}</code>`),
      ...(await stateOf(match)),
      [session?.isOperator && match.app, match.group].filter(Boolean).join(" / "),
      timeOf(match.createTime),
      timeOf(match.updateTime),
    ]),
  );
  const owner = session?.isOperator ? "App / group" : "Group";
  const choice = (value: string, label: string) =>
    html`<option value=${value} ?selected=${value === state}>${label}</option>`;
  return html`<h1 class=${finished ? "" : "live"}>Matches</h1>
    <div class="row">
      <form class="row" @submit=${onSubmit((fields) => go({ page: "matches", ...fields }))}>
        <label>Which
          <select name="state">
            ${choice("live", "Live")}${choice("finished", "Finished")}${choice("all", "All")}
          </select>
        </label>
        ${session?.isOperator ? field("App", "app", app) : nothing}
        <button>Show</button>
      </form>
      <form class="row" @submit=${onSubmit(({ id }) => go({ page: "match", id }))}>
        ${field("A match’s id", "id")}
        <button>Open</button>
      </form>
    </div>
    ${table("Matches", ["Match", "State", "Players", owner, "Made", "Changed"], rows, "There are none.")}
    ${pager(place, nextPageToken)}`;
};
