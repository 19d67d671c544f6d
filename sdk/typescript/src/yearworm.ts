import type { DescMethod, MessageInitShape } from "@bufbuild/protobuf";
import { type Calls, callsOf } from "./calls.js";
import { defaultToken } from "./default_token.js";
import { DeckService } from "./gen/yearworm/deck/v1/deck_service_pb.js";
import { AdminService, type MatchSummary } from "./gen/yearworm/game/v1/admin_service_pb.js";
import type { AppEvent } from "./gen/yearworm/game/v1/app_event_pb.js";
import {
  type CreateMatchRequestSchema,
  type CreateMatchResponse,
  GameService,
  type JoinMatchResponse,
  type Update,
} from "./gen/yearworm/game/v1/game_service_pb.js";
import type {
  FindMatchesRequestSchema,
  ListStandingsRequestSchema,
  Standing,
} from "./gen/yearworm/game/v1/group_pb.js";
import { type Credentials, MatchSession } from "./match_session.js";
import {
  type CallOptions,
  timeLimitsOf,
  type WatchOptions,
  type YearwormOptions,
} from "./options.js";
import { pages } from "./pages.js";
import { Replicas } from "./replicas.js";
import { ServerClock } from "./server_clock.js";
import { type WatchRequest, watch } from "./watch.js";

/** A Yearworm server. One object serves any number of matches, and needs no closing. */
export class Yearworm {
  /** The calls of `GameService`, for what a `MatchSession` does not cover. */
  readonly game: Calls<typeof GameService> & {
    /** The updates that `request` asks for, resumed after every break. */
    readonly watchMatch: (
      request: WatchRequest,
      options?: WatchOptions,
    ) => AsyncGenerator<Update, void>;
  };
  /** The calls of `DeckService`. A change to a deck is never repeated: it has no request id. */
  readonly deck: Calls<typeof DeckService>;
  /** The calls of `AdminService`, which take the admin token. */
  readonly admin: Calls<typeof AdminService>;

  readonly #clock = new ServerClock();
  readonly #appKey?: string;

  /** Connects to nothing yet. Throws at once for a malformed URL or time limit. */
  constructor(options: YearwormOptions) {
    const { appKey, adminToken } = options;
    const limits = timeLimitsOf(options);
    const games = new Replicas("game", options.game);
    const decks = new Replicas("deck", options.deck ?? options.game);
    const tokenFor = (method: DescMethod, request: object) =>
      defaultToken(method, request, { appKey, adminToken });
    this.#appKey = appKey;
    this.game = {
      ...callsOf(GameService, games, limits, tokenFor),
      watchMatch: (
        request,
        { token = tokenFor(GameService.method.watchMatch, request), ...others } = {},
      ) => watch(games, limits, this.#clock, request, { token, ...others }),
    };
    this.deck = callsOf(DeckService, decks, limits, tokenFor);
    this.admin = callsOf(AdminService, games, limits, tokenFor);
  }

  /** Opens a lobby as its host, with a seat for each of `playerNames`. */
  async createMatch(
    request: MessageInitShape<typeof CreateMatchRequestSchema> = {},
  ): Promise<MatchSession> {
    return this.#enter(await this.game.createMatch(request));
  }

  /**
   * Joins by a match's code, with a seat for each name, or with none as a spectator. `personIds`
   * has the app's own id for each name, or "" for a guest, and takes the app's secret key.
   * With `team`, the names become members of the seat of that name, which is opened if need be.
   */
  async joinMatch(
    joinCode: string,
    playerNames: readonly string[] = [],
    { personIds = [], team }: { personIds?: readonly string[]; team?: string } = {},
  ): Promise<MatchSession> {
    if (!Array.isArray(playerNames)) throw new TypeError('The names are a list, as in ["Ann"].');
    if (!Array.isArray(personIds)) throw new TypeError("personIds is a list, like the names.");
    return this.#enter(await this.game.joinMatch({ joinCode, playerNames, personIds, team }));
  }

  /** Gets back into a match with the `credentials` of an earlier session. */
  async openMatch({ matchId, accessToken }: Credentials): Promise<MatchSession> {
    const response = await this.game.getMatch({ matchId }, { token: accessToken ?? "" });
    this.#clock.set(response.serverTime);
    return new MatchSession(this.game, this.#clock, { ...response, accessToken });
  }

  /**
   * Opens one of the app's matches with its secret key, so that no token has to be kept. The
   * session acts as the host, and may move for any player.
   */
  async openAsApp(matchId: string): Promise<MatchSession> {
    const key = this.#appKey;
    if (!key) throw new TypeError("openAsApp needs the app's secret key as the option appKey.");
    const response = await this.game.getMatch({ matchId }, { token: key });
    this.#clock.set(response.serverTime);
    return new MatchSession(this.game, this.#clock, { ...response, accessToken: key, asApp: true });
  }

  /** Looks on with the code from a host's `watchCode()`. The session can only read. */
  openAsViewer(watchCode: string): Promise<MatchSession> {
    return this.openMatch({ matchId: watchCode.split(".")[0] ?? "", accessToken: watchCode });
  }

  /**
   * Yields the matches that pass every filter given, newest first, reading page by page.
   * It takes the app's secret key, or else a group's secret as `group`.
   */
  async *findMatches(
    request: MessageInitShape<typeof FindMatchesRequestSchema> = {},
    options?: CallOptions,
  ): AsyncGenerator<MatchSummary, void> {
    for await (const page of pages(this.game.findMatches, request, options)) yield* page.matches;
  }

  /**
   * Yields the totals of a group's players, or of a person in each group, most wins first.
   * It takes the app's secret key, or else a group's secret as `group`.
   */
  async *listStandings(
    request: MessageInitShape<typeof ListStandingsRequestSchema>,
    options?: CallOptions,
  ): AsyncGenerator<Standing, void> {
    for await (const page of pages(this.game.listStandings, request, options))
      yield* page.standings;
  }

  /**
   * Yields the app's events in order, and then waits for more, unless `follow` is false. To go on
   * later, keep the `cursor` of the last one that you have dealt with, and give it as `after`.
   * It takes the app's secret key.
   */
  async *events(
    { after = "", follow = true }: { after?: string; follow?: boolean } = {},
    options?: CallOptions,
  ): AsyncGenerator<AppEvent, void> {
    for (;;) {
      const request = { after, pageSize: 1000, waitSeconds: follow ? 25 : 0 };
      const { events } = await this.game.listEvents(request, options);
      if (events.length === 0 && !follow) return;
      yield* events;
      after = events[events.length - 1]?.cursor ?? after;
    }
  }

  async #enter(entry: CreateMatchResponse | JoinMatchResponse): Promise<MatchSession> {
    // Only a read tells the server's time. Its failure must not cost the caller the new token, and
    // the first heartbeat of a watch sets the clock too.
    if (!this.#clock.isKnown) await this.openMatch(entry).catch(() => {});
    return new MatchSession(this.game, this.#clock, entry);
  }
}
