// Reads the updates of a match from one WebSocket, for as long as that lasts.
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { openSocket } from "#socket";
import type { Refusal } from "./errors.js";
import {
  GameService,
  PlayMatchRequestSchema,
  type PlayMatchResponse,
  PlayMatchResponseSchema,
  type Update,
} from "./gen/yearworm/game/v1/game_service_pb.js";
import type { TimeLimits, WatchOptions } from "./options.js";
import type { ServerClock } from "./server_clock.js";
import { refusalOfStream } from "./wire_refusals.js";

/**
 * Why a stream stopped.
 * - "over": the match has no more updates.
 * - "broken": the connection failed, or was silent for too long.
 * - "dropped": this side hung up, through no fault of the server.
 */
export type Ending = "over" | "broken" | "dropped" | Refusal;

// A WebSocket cannot be told to slow down. So when this many updates wait for a slow reader, the
// stream is dropped, and the watch resumes once the reader has caught up.
const MAX_WAITING_UPDATES = 256;

export class Stream {
  /** Whether the server has sent an update or a heartbeat. */
  wasAccepted = false;

  readonly #clock: ServerClock;
  readonly #limits: TimeLimits;
  readonly #options: WatchOptions;
  readonly #hangUp: () => void;
  readonly #waiting: Update[] = [];
  #ending?: Ending;
  #watchdog?: ReturnType<typeof setTimeout>;
  #wakeReader = () => {};

  /** Connects at once. The owner must call drop() in the end. */
  constructor(
    baseUrl: string,
    matchId: string | undefined,
    request: MessageInitShape<typeof PlayMatchRequestSchema>,
    clock: ServerClock,
    limits: TimeLimits,
    options: WatchOptions,
  ) {
    this.#clock = clock;
    this.#limits = limits;
    this.#options = options;
    // For a proxy to route by.
    const query = matchId ? `?match=${matchId}` : "";
    this.#hangUp = openSocket(
      `${baseUrl.replace(/^http/, "ws")}/${GameService.typeName}/PlayMatch${query}`,
      "yearworm.v1.proto",
      toBinary(PlayMatchRequestSchema, create(PlayMatchRequestSchema, request)),
      { onMessage: (bytes) => this.#receive(bytes), onClose: () => this.#end("broken") },
    );
    this.#expectMessageWithin(Math.min(limits.tryTimeoutMs, limits.silenceMs));
    options.signal?.addEventListener("abort", this.drop);
    globalThis.document?.addEventListener("visibilitychange", this.#dropIfWoken);
  }

  /** The next update or, once those that arrived have been read, why there are no more. */
  async next(): Promise<{ update: Update } | { ending: Ending }> {
    for (;;) {
      this.#options.signal?.throwIfAborted();
      const update = this.#waiting.shift();
      if (update) return { update };
      if (this.#ending) return { ending: this.#ending };
      await new Promise<void>((resolve) => {
        this.#wakeReader = resolve;
      });
    }
  }

  readonly drop = () => this.#end("dropped");

  // When a phone wakes up, its connection may look alive and be dead.
  readonly #dropIfWoken = () => {
    if (!document.hidden) this.drop();
  };

  #receive(bytes: Uint8Array) {
    if (this.#ending) return;
    let message: PlayMatchResponse;
    try {
      message = fromBinary(PlayMatchResponseSchema, bytes);
    } catch {
      return this.#end("broken");
    }
    const { update, heartbeat, end } = message;
    if (end) return this.#end(end.refusal ? refusalOfStream(end.refusal) : "over");
    this.#expectMessageWithin(this.#limits.silenceMs);
    this.#clock.set(heartbeat?.serverTime);
    this.#clock.advanceTo(update?.time);
    if (update && this.#waiting.push(update) >= MAX_WAITING_UPDATES) this.drop();
    this.#wakeReader();
    this.wasAccepted = true;
    this.#options.onConnection?.(true);
    if (heartbeat) this.#options.onPresence?.(heartbeat.awayAccessIds);
  }

  #expectMessageWithin(ms: number) {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#end("broken"), ms);
  }

  #end(ending: Ending) {
    if (this.#ending) return;
    this.#ending = ending;
    clearTimeout(this.#watchdog);
    this.#options.signal?.removeEventListener("abort", this.drop);
    globalThis.document?.removeEventListener("visibilitychange", this.#dropIfWoken);
    this.#hangUp();
    this.#wakeReader();
  }
}
