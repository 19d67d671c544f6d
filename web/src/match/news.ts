// What has just happened, where the view alone would not show it.
import { type Event, type Match, Phase } from "@yearworm/client";
import { t } from "../words.ts";
import { nameOf } from "./view.ts";

function ofEvent({ kind }: Event, match: Match): string[] {
  switch (kind.case) {
    case "matchStarted": {
      const { heldBackSongs, unmarkedSongs } = kind.value;
      return [
        ...(heldBackSongs ? [t("news.heldBack", { count: heldBackSongs })] : []),
        ...(unmarkedSongs ? [t("news.unmarked", { count: unmarkedSongs })] : []),
      ];
    }
    case "cardDiscarded": {
      const { title = "", artist = "", year = "" } = kind.value.card ?? {};
      return title && !match.finished ? [t("news.thrownOut", { title, artist, year })] : [];
    }
    case "turnTakenBack":
      return [t("news.turnTakenBack", { name: nameOf(match, kind.value.seat) })];
    case "passedOver":
      return [t("news.passedOver", { name: nameOf(match, kind.value.seat) })];
    default:
      return [];
  }
}

/** Together and viewers get no events, so some things are read off two views. */
function ofChange(before: Match, after: Match, hasEvents: boolean): string[] {
  const [old, now] = [before.turn, after.turn];
  if (!old?.draw || !now || after.finished || before.matchId !== after.matchId) return [];
  const [from, to] = [old.result?.card?.year, now.result?.card?.year];
  if (old.draw === now.draw)
    return from && to && from !== to ? [t("news.corrected", { from, to })] : [];
  if (hasEvents || now.number > old.number) return [];
  const isUndone = now.number < old.number || old.result || before.cardsLeft === after.cardsLeft;
  return [t(isUndone ? "news.takenBack" : "news.replaced")];
}

export class News {
  lines: string[] = [];
  private last?: Match;

  /** Takes each update. News stays for one phase of a turn, or until a round's card is turned. */
  hear(match: Match, events: Event[]) {
    const { last } = this;
    this.last = match;
    const fresh = [
      ...events.flatMap((event) => ofEvent(event, match)),
      ...(last ? ofChange(last, match, events.length > 0) : []),
    ];
    const stepOf = (view?: Match) =>
      [view?.turn?.draw, view?.crowd ? !view.turn?.result : view?.phase].join();
    const movedOn = stepOf(last) !== stepOf(match);
    if (fresh.length > 0 || movedOn || match.phase === Phase.LOBBY) this.lines = fresh;
  }
}
