// What this browser remembers of its matches. The page's address names one, so a reload finds it.
import type { Credentials, MatchSession } from "@yearworm/client";
import { peopleIn } from "./wording.ts";

export interface SavedMatch extends Credentials {
  joinCode: string;
  accessId: number;
  /** The names of this device's players. Empty for a table. */
  name: string;
}

const KEY = "yearworm.sessions";

export const savedMatches = (): SavedMatch[] => JSON.parse(localStorage.getItem(KEY) ?? "[]");

export const addressOf = ({ matchId, accessId }: SavedMatch) => `#match=${matchId}&as=${accessId}`;

/** Saves the session's credentials, and shows its match. */
export function enter({ credentials, accessId, view }: MatchSession) {
  const mine = view.players.flatMap(peopleIn).filter((each) => each.accessId === accessId);
  const name = mine.map((each) => each.name).join(", ");
  const saved = { ...credentials, joinCode: view.joinCode, accessId, name };
  const others = savedMatches().filter((each) => addressOf(each) !== addressOf(saved));
  localStorage.setItem(KEY, JSON.stringify([saved, ...others].slice(0, 20)));
  location.replace(addressOf(saved));
}

/** A link to this app for another device. The part after "#" never reaches a server. */
export function linkFor(fields: Record<string, string>): string {
  const url = new URL(location.pathname, location.origin);
  if (["localhost", "127.0.0.1"].includes(url.hostname)) {
    url.hostname = import.meta.env.VITE_LAN_HOST;
  }
  url.hash = new URLSearchParams(fields).toString();
  return url.href;
}
