// The tables that this browser opens are one group, so the server deals them no song twice.
import { newGroupSecret } from "@yearworm/client";
import { yearworm } from "./api.ts";

const KEY = "yearworm.group";

export const hasGroup = () => localStorage.getItem(KEY) !== null;

/** The group's secret, which is made when it is first needed. */
export function group(): string {
  const secret = localStorage.getItem(KEY) ?? newGroupSecret();
  localStorage.setItem(KEY, secret);
  return secret;
}

/** Has the server forget the group's songs and standings. */
export async function forget() {
  await yearworm.game.resetGroup({ group: group(), heardSongs: true, standings: true });
}
