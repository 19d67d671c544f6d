// An app's usage, day by day.
import type { DayOfUsage } from "@yearworm/client";
import { html } from "lit-html";
import { go, onSubmit, type Page, type Place } from "./frame.ts";
import { count, field, table } from "./parts.ts";
import { server } from "./session.ts";

const FIGURES = ["matchesStarted", "players", "moves", "storedBytes"] as const;

export function usageView(days: DayOfUsage[], place: Place) {
  const rowOf = (label: unknown, some: DayOfUsage[]) => [
    label,
    ...FIGURES.map((name) => count(some.reduce((sum, day) => sum + Number(day[name]), 0))),
  ];
  const rows = days.map((day) => rowOf(day.day, [day])).reverse();
  if (days.length > 1) rows.unshift(rowOf(html`<b>In all</b>`, days));
  return html`<form class="row" @submit=${onSubmit((range) => go({ ...place, ...range }))}>
      ${field("From (30 days, unless set)", "firstDay", place.firstDay, "date")}
      ${field("To", "lastDay", place.lastDay, "date")}
      <button>Show</button>
    </form>
    ${table("Usage", ["Day (UTC)", "Matches started", "Players", "Moves", "Stored bytes"], rows, "There was no usage on those days.")}`;
}

export const usagePage: Page = async (place) => {
  const { days } = await server.game.getUsage({ firstDay: place.firstDay, lastDay: place.lastDay });
  return html`<h1>Usage</h1>${usageView(days, place)}`;
};
