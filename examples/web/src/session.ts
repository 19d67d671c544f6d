// What this browser remembers of its matches. The page's address names one, so a reload finds it.

export interface Session {
  matchId: string;
  joinCode: string;
  accessToken: string;
  accessId: number;
  /** The player's name. Empty for a table. */
  name: string;
}

const KEY = "yearworm.sessions";

export const sessions = (): Session[] => JSON.parse(localStorage.getItem(KEY) ?? "[]");

export const addressOf = ({ matchId, accessId }: Session) => `#match=${matchId}&as=${accessId}`;

/** Saves the session, and shows its match. */
export function enter({ matchId, joinCode, accessToken, accessId, name }: Session) {
  const session = { matchId, joinCode, accessToken, accessId, name };
  const others = sessions().filter((each) => addressOf(each) !== addressOf(session));
  localStorage.setItem(KEY, JSON.stringify([session, ...others].slice(0, 20)));
  location.replace(addressOf(session));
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
