// One match as this device sees it: the latest view, and the calls that change it.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { bearer, explain, game, isRefusal, pause, send } from "./api.ts";
import type { Update } from "./gen/yearworm/game/v1/game_service_pb.ts";
import type { Card, Match } from "./gen/yearworm/game/v1/match_pb.ts";
import type { MoveSchema } from "./gen/yearworm/game/v1/move_pb.ts";
import { enter, linkFor, type Session } from "./session.ts";

export type MoveInit = NonNullable<MessageInitShape<typeof MoveSchema>["kind"]>;

const SILENCE_LIMIT_MS = 40_000;

export class Room {
  match?: Match;
  connected = false;
  /** Why the match cannot be shown any more. */
  failure = "";
  /** The latest refusal, for a few seconds. */
  notice = "";
  /** The card that was just skipped or replaced. */
  discarded?: Card;
  /** The link that moves a seat to another phone, while the host shows it. */
  handover?: { name: string; link: string };

  private last?: Update;
  private clockOffsetMs = 0;
  private closed = false;
  private stream = new AbortController();
  private calls: Promise<unknown> = Promise.resolve();
  private noticeTimer = 0;

  constructor(
    readonly session: Session,
    readonly redraw: () => void,
  ) {
    void this.follow();
  }

  close() {
    this.closed = true;
    this.stream.abort();
  }

  /** For a phone that wakes up: its stream may look alive and be dead. */
  reconnect() {
    this.stream.abort();
  }

  secondsUntil(time: Timestamp): number {
    return Math.max(0, Math.ceil((timestampMs(time) - Date.now() - this.clockOffsetMs) / 1000));
  }

  /** Makes a move for a seat, or without one as the host. */
  move(seat: number | undefined, kind: MoveInit) {
    const move = { seat, kind, draw: this.match?.turn?.draw || undefined };
    this.call((options, ids) => game.submitMove({ ...ids, move }, options));
  }

  start() {
    this.call((options, ids) => game.startMatch(ids, options));
  }

  rematch() {
    // The stream names the new match, to every device alike.
    this.call((options, { matchId }) => game.createRematch({ matchId }, options));
  }

  handOver(seat: number, name: string) {
    this.call(async (options, ids) => {
      const response = await game.reassignSeat({ ...ids, seat }, options);
      const link = linkFor({ match: ids.matchId, token: response.accessToken, name });
      this.handover = { name, link };
      return response;
    });
  }

  // One at a time, so that a guess never overtakes the reveal that follows it.
  private call(
    call: (
      options: CallOptions,
      ids: { matchId: string; requestId: string },
    ) => Promise<{ match?: Match }>,
  ) {
    const { matchId, accessToken } = this.session;
    this.calls = this.calls.then(async () => {
      try {
        const { match } = await send(accessToken, (options, requestId) =>
          call(options, { matchId, requestId }),
        );
        if (match?.matchId === matchId) this.advance(match);
        this.setNotice("");
      } catch (error) {
        this.setNotice(explain(error));
      }
    });
  }

  private setNotice(text: string) {
    this.notice = text;
    clearTimeout(this.noticeTimer);
    if (text) this.noticeTimer = window.setTimeout(() => this.setNotice(""), 6000);
    this.redraw();
  }

  private advance(match: Match) {
    if (match.version > (this.match?.version ?? 0)) this.match = match;
  }

  private async follow() {
    while (!this.closed) {
      try {
        await this.watch();
      } catch (error) {
        const tooSlow = ConnectError.from(error).code === Code.ResourceExhausted;
        if (isRefusal(error) && !tooSlow) {
          this.failure = explain(error);
          this.close();
        }
      }
      this.connected = false;
      this.redraw();
      await pause(200 + 600 * Math.random());
    }
  }

  private async watch() {
    const stream = new AbortController();
    this.stream = stream;
    const watchdog = () => window.setTimeout(() => stream.abort(), SILENCE_LIMIT_MS);
    let timer = watchdog();
    const request = {
      matchId: this.session.matchId,
      afterVersion: this.last?.version,
      afterFingerprint: this.last?.fingerprint,
      awaitRematch: true,
    };
    const options = { headers: bearer(this.session.accessToken), signal: stream.signal };
    try {
      for await (const { kind } of game.watchMatch(request, options)) {
        clearTimeout(timer);
        timer = watchdog();
        this.connected = true;
        if (kind.case === "update") this.apply(kind.value);
        if (kind.case === "heartbeat" && kind.value.serverTime) {
          this.clockOffsetMs = timestampMs(kind.value.serverTime) - Date.now();
        }
        this.redraw();
      }
    } finally {
      clearTimeout(timer);
    }
  }

  private apply(update: Update) {
    this.last = update;
    // A heartbeat that came slowly leaves the clock behind, and a countdown would begin too high.
    if (update.time) {
      this.clockOffsetMs = Math.max(this.clockOffsetMs, timestampMs(update.time) - Date.now());
    }
    if (!update.match) return;
    if (update.snapshot) this.match = update.match;
    this.advance(update.match);
    for (const { kind } of update.events) {
      if (kind.case === "cardDiscarded") this.discarded = kind.value.card;
      if (kind.case === "cardPlaced" || kind.case === "cardRevealed") this.discarded = undefined;
    }
    if (update.match.rematchId) {
      this.close();
      enter({ ...this.session, matchId: update.match.rematchId, joinCode: "" });
    } else if (update.match.joinCode !== this.session.joinCode) {
      this.session.joinCode = update.match.joinCode;
      enter(this.session);
    }
  }
}
