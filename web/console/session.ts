// Who is signed in: the operator, or one app. The secret lasts as long as the browser's tab.
import { Code, Refusal, Yearworm } from "@yearworm/client";
import { apiUrl } from "../src/api.ts";

const STORED_AS = "yearworm.console";

interface Session {
  secret: string;
  isOperator: boolean;
}

const clientOf = ({ secret, isOperator }: Session) =>
  new Yearworm({
    game: apiUrl(),
    [isOperator ? "adminToken" : "appKey"]: secret,
    retryForMs: 3000,
  });

export let session: Session | undefined;
export let server: Yearworm;

export function resume() {
  session = JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") ?? undefined;
  if (session) server = clientOf(session);
}

/** Whether `error` says only that the secret is not of the kind that was tried. */
const isOtherKind = (error: unknown) =>
  error instanceof Refusal && [Code.Unauthenticated, Code.Unimplemented].includes(error.code);

export async function signIn(secret: string) {
  if (!/^[!-~]+$/.test(secret)) throw new Error("That is not a token or a key.");
  for (const isOperator of [false, true]) {
    const client = clientOf({ secret, isOperator });
    try {
      await (isOperator
        ? client.admin.listMatches({ pageSize: 1 }, { retry: false })
        : client.game.findMatches({ pageSize: 1 }));
    } catch (error) {
      // A proxy's own 404 is no refusal.
      if (isOtherKind(error) || (isOperator && !(error instanceof Refusal))) continue;
      throw error;
    }
    sessionStorage.setItem(STORED_AS, JSON.stringify({ secret, isOperator }));
    return resume();
  }
  throw new Error(
    "That is no app’s secret key. If it is the operator’s token, open the console on the game " +
      "service’s own port: the public address does not take it.",
  );
}

export function signOut() {
  sessionStorage.removeItem(STORED_AS);
  resume();
}
