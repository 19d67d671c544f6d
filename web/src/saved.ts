// What this browser remembers of its matches. The page's address names one, so a reload finds it.
import type { Credentials, MatchSession } from "@yearworm/client";
import { settings } from "./api.ts";
import { peopleIn } from "./match/view.ts";

/** The big screen that everyone looks at, or the device of those who hold it. */
export type Role = "table" | "player";

export interface SavedMatch extends Credentials {
  joinCode: string;
  /** 0 for a viewer, whose token is the watch code. */
  accessId: number;
  /** The names of this device's players. */
  name: string;
  role?: Role;
  /** Whether songs play here. Unset: they do if this is the host. */
  sound?: boolean;
}

const KEY = "yearworm.sessions";

export const savedMatches = (): SavedMatch[] => JSON.parse(localStorage.getItem(KEY) ?? "[]");

export const addressOf = ({ matchId, accessId }: SavedMatch) => `#match=${matchId}&as=${accessId}`;

export function save(saved: SavedMatch) {
  const others = savedMatches().filter((each) => addressOf(each) !== addressOf(saved));
  localStorage.setItem(KEY, JSON.stringify([saved, ...others].slice(0, 20)));
}

/** Saves the session's credentials, and shows its match. */
export function enter(session: MatchSession, { role, sound }: Pick<SavedMatch, "role" | "sound">) {
  const { credentials, accessId, view } = session;
  const mine = view.players.flatMap(peopleIn).filter((each) => each.accessId === accessId);
  const name = mine.map((each) => each.name).join(", ");
  const saved = { ...credentials, joinCode: view.joinCode, accessId, name, role, sound };
  save(saved);
  location.replace(addressOf(saved));
}

/** A link to this app for another device. The part after "#" never reaches a server. */
export function linkFor(fields: Record<string, string>): string {
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const url = new URL((isLocal && settings.webUrl) || location.origin + location.pathname);
  url.hash = new URLSearchParams(fields).toString();
  return url.href;
}
