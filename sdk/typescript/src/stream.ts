// Reads the updates of a match from one WebSocket, and sends moves on it, for as long as it lasts.
import {
  create,
  fromBinary,
  getOption,
  isMessage,
  type MessageInitShape,
  toBinary,
} from "@bufbuild/protobuf";
import { openSocket } from "#socket";
import { stopIfAborted } from "./aborting.js";
import { isTransient } from "./backoff.js";
import { Refusal } from "./errors.js";
import { max_message_bytes } from "./gen/yearworm/game/v1/game_options_pb.js";
import {
  GameService,
  PlayMatchRequestSchema,
  type PlayMatchResponse,
  PlayMatchResponseSchema,
  type SubmitMoveRequest,
  SubmitMoveRequestSchema,
  type SubmitMoveResponse,
  SubmitMoveResponseSchema,
  type Update,
} from "./gen/yearworm/game/v1/game_service_pb.js";
import type { TimeLimits, WatchOptions } from "./options.js";
import type { ServerClock } from "./server_clock.js";
import type { Socket } from "./socket.js";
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

const MAX_STREAMED_BYTES = getOption(GameService.method.playMatch, max_message_bytes);

const encode = (request: MessageInitShape<typeof PlayMatchRequestSchema>) =>
  toBinary(PlayMatchRequestSchema, create(PlayMatchRequestSchema, request));

export class Stream {
  /** Whether the server has sent an update or a heartbeat. */
  wasAccepted = false;

  readonly #clock: ServerClock;
  readonly #limits: TimeLimits;
  readonly #options: WatchOptions;
  readonly #baseUrl: string;
  readonly #matchId?: string;
  readonly #socket: Socket;
  readonly #waiting: Update[] = [];
  #ending?: Ending;
  #watchdog?: ReturnType<typeof setTimeout>;
  #wakeReader = () => {};
  /** Set while a move waits. It gets the message with the answer, or none if the stream ends. */
  #onAnswer?: (message?: PlayMatchResponse) => void;

  /** Connects at once. The owner must call drop() in the end. */
  constructor(
    baseUrl: string,
    matchId: string | undefined,
    request: MessageInitShape<typeof PlayMatchRequestSchema>,
    clock: ServerClock,
    limits: TimeLimits,
    options: WatchOptions,
  ) {
    this.#baseUrl = baseUrl;
    this.#matchId = matchId;
    this.#clock = clock;
    this.#limits = limits;
    this.#options = options;
    // For a proxy to route by.
    const query = matchId ? `?match=${matchId}` : "";
    this.#socket = openSocket(
      `${baseUrl.replace(/^http/, "ws")}/${GameService.typeName}/PlayMatch${query}`,
      "yearworm.v1.proto",
      encode(request),
      { onMessage: (bytes) => this.#receive(bytes), onClose: () => this.#end("broken") },
    );
    this.#expectMessageWithin(Math.min(limits.tryTimeoutMs, limits.silenceMs));
    options.signal?.addEventListener("abort", this.drop);
    globalThis.document?.addEventListener("visibilitychange", this.#dropIfWoken);
  }

  /** The next update or, once those that arrived have been read, why there are no more. */
  async next(): Promise<{ update: Update } | { ending: Ending }> {
    for (;;) {
      stopIfAborted(this.#options.signal);
      const update = this.#waiting.shift();
      if (update) return { update };
      if (this.#ending) return { ending: this.#ending };
      await new Promise<void>((resolve) => {
        this.#wakeReader = resolve;
      });
    }
  }

  /** Whether `request` is a move that can go on this stream now, in place of a call to `baseUrl`. */
  takes(baseUrl: string, request: unknown): request is SubmitMoveRequest {
    const isFree = this.wasAccepted && !this.#ending && !this.#onAnswer;
    return (
      isFree &&
      baseUrl === this.#baseUrl &&
      isMessage(request, SubmitMoveRequestSchema) &&
      request.matchId === this.#matchId &&
      toBinary(SubmitMoveRequestSchema, request).length <= MAX_STREAMED_BYTES
    );
  }

  /** One try at a move. Undefined if only the call can tell what came of it. */
  async move({ requestId, move }: SubmitMoveRequest): Promise<SubmitMoveResponse | undefined> {
    const timer = setTimeout(() => this.#end("broken"), this.#limits.tryTimeoutMs);
    const message = await new Promise<PlayMatchResponse | undefined>((resolve) => {
      this.#onAnswer = resolve;
      this.#socket.send(encode({ kind: { case: "move", value: { requestId, move } } }));
    });
    clearTimeout(timer);
    this.#onAnswer = undefined;
    const ending = this.#ending;
    if (!message && (ending === "broken" || (ending instanceof Refusal && isTransient(ending)))) {
      throw new Error("The stream broke off.", { cause: ending });
    }
    const { answer, update } = message ?? {};
    if (answer?.refusal) throw refusalOfStream(answer.refusal);
    // The answer to a retry comes without its update.
    // In Together, the view may be a later one.
    const isOwn = update?.version === answer?.version && !update?.snapshot;
    if (!update || !(isOwn || update.match?.crowd)) return undefined;
    return create(SubmitMoveResponseSchema, { match: update.match, events: update.events });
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
    if (message.answer) this.#onAnswer?.(message);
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
    this.#socket.hangUp();
    this.#onAnswer?.();
    this.#wakeReader();
  }
}
