import type { MessageInitShape } from "@bufbuild/protobuf";
import type {
  GetMediaResponse,
  SubmitMoveResponse,
  Update,
} from "./gen/yearworm/game/v1/game_service_pb.js";
import type { Match, Member, Player } from "./gen/yearworm/game/v1/match_pb.js";
import { SettingsSchema } from "./gen/yearworm/game/v1/settings_pb.js";
import { drawOf, guardedMove, type MoveInit, playerAt, playerIdAt } from "./moves.js";
import type { CallOptions, WatchOptions } from "./options.js";
import { pages } from "./pages.js";
import type { ServerClock } from "./server_clock.js";
import type { Stream } from "./stream.js";
import type { Yearworm } from "./yearworm.js";

/** What `Yearworm.openMatch` needs to get back into a match. It is plain JSON, and a secret. */
export interface Credentials {
  matchId: string;
  accessToken: string;
}

export interface UpdatesOptions extends Pick<WatchOptions, "onConnection" | "onPresence"> {
  /** After the end, waits until somebody asks for a rematch, and goes on with that match. */
  followRematch?: boolean;
  /** Shows each seat its own guess, which a team shares, as `Player.answer`. Together always does. */
  ownGuess?: boolean;
}

/**
 * One match, as the holder of one access token takes part in it, or the app that made it.
 *
 * Its changes are sent one at a time, in the order of the calls, so that a guess never overtakes
 * the reveal that follows it. Calls fail with `Refusal` or `NoAnswer`.
 */
export class MatchSession {
  /** The token's public number, as in `Player.accessId` and `Match.hostAccessId`. 0 for an app. */
  readonly accessId: number;

  readonly #game: Yearworm["game"];
  readonly #clock: ServerClock;
  readonly #token: string;
  readonly #asApp: boolean;
  readonly #closer = new AbortController();
  readonly #streams = new Set<Stream>();
  #view: Match;
  #awayAccessIds: number[] = [];
  #lastChange: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(
    game: Yearworm["game"],
    clock: ServerClock,
    entry: { accessToken: string; accessId: number; match?: Match; asApp?: boolean },
  ) {
    this.#game = game;
    this.#clock = clock;
    this.#token = entry.accessToken;
    this.#asApp = entry.asApp ?? false;
    this.accessId = entry.accessId;
    this.#view = viewIn(entry);
  }

  /**
   * Save these: the server cannot show the token again. A rematch changes the `matchId`.
   * A session from `openAsApp` throws, so that the app's key is never passed on by mistake.
   */
  get credentials(): Credentials {
    if (this.#asApp) {
      throw new TypeError(
        "An app's session has no access token. Come back with openAsApp(view.matchId), " +
          "or get a player's token from reassignSeat().",
      );
    }
    return { matchId: this.#view.matchId, accessToken: this.#token };
  }

  /** The newest view that `updates()` has yielded or that a call has returned. */
  get view(): Match {
    return this.#view;
  }

  /** The seats that this token holds or shares. Empty for a spectator or an app. */
  get mySeats(): number[] {
    if (this.#asApp) return [];
    return this.#view.players.flatMap((player, index) =>
      peopleIn(player).some(({ accessId }) => accessId === this.accessId)
        ? [player.seat ?? index]
        : [],
    );
  }

  /** Who has that seat in `view`. With more than 20 seats, it has only this token's own. */
  player(seat: number): Player | undefined {
    return playerAt(seat, this.#view);
  }

  /** Yields every seat that has not departed, best first, reading page by page. */
  async *listPlayers(): AsyncGenerator<Player, void> {
    const request = { matchId: this.#view.matchId, pageSize: 200, pageToken: "" };
    for await (const page of pages(this.#game.listPlayers, request, this.#options))
      yield* page.players;
  }

  /**
   * Whether the connection of this player or member has gone. A team is away when all its members
   * are. It is a hint, and is kept up to date only while a loop reads `updates()`.
   */
  isAway(who: Player | Member): boolean {
    return peopleIn(who).every(({ accessId }) => this.#awayAccessIds.includes(accessId));
  }

  /** Whether this is an app, or a token with the host's role. The role can pass to another. */
  get isHost(): boolean {
    return this.#asApp || this.#view.hostAccessId === this.accessId;
  }

  /** The server's time, in milliseconds like `Date.now()`. Deadlines run against it. */
  serverNow(): number {
    return this.#clock.now();
  }

  /**
   * Yields a snapshot of the match, and then every update once and in order. It reconnects for as
   * long as it takes, and ends when the match is over or the session is closed. It throws a
   * `Refusal` if the match can no longer be watched, for example because the player was removed.
   * In Together, and for a viewer, every update is a snapshot of the latest view: versions may be
   * skipped, but no reveal.
   */
  async *updates({
    followRematch,
    ownGuess,
    onConnection,
    onPresence: report,
  }: UpdatesOptions = {}): AsyncGenerator<Update, void> {
    const onPresence = (accessIds: number[]) => {
      this.#awayAccessIds = accessIds;
      report?.(accessIds);
    };
    const options = { ...this.#options, onConnection, onPresence };
    try {
      for (let matchId = this.#view.matchId; matchId; ) {
        const request = { matchId, awaitRematch: followRematch, ownGuess };
        matchId = "";
        if (this.#awayAccessIds.length > 0) onPresence([]); // Each watch starts with nobody away.
        for await (const update of this.#game.watchMatch(request, options)) {
          const view = viewIn(update);
          this.#take(view, update.snapshot);
          if (followRematch) matchId = view.rematchId;
          yield update;
        }
      }
    } catch (error) {
      if (!this.#closer.signal.aborted) throw error;
    }
  }

  /**
   * Makes a move. `view` is the one on which it was decided: if another card is in play by the
   * time it arrives, or a challenged card lies elsewhere, it is refused as STALE_MOVE.
   * A seat that the move names means the player who has it in `view`, even if seats close up.
   */
  async move(
    move: MoveInit,
    view: Match = this.#view,
    { retry }: Pick<CallOptions, "retry"> = {},
  ): Promise<SubmitMoveResponse> {
    const request = { matchId: view.matchId, move: guardedMove(move, view) };
    return this.#change(this.#game.submitMove, request, retry);
  }

  /** Deals the cards, and returns the view of the first turn. For the host. */
  async start(): Promise<Match> {
    return viewIn(await this.#change(this.#game.startMatch, { matchId: this.#view.matchId }));
  }

  /** Changes the settings that are named. `undefined` restores one's default. For the host. */
  async updateLobby(settings: MessageInitShape<typeof SettingsSchema>): Promise<Match> {
    const named = SettingsSchema.fields.filter((field) => field.localName in settings);
    const updateMask = { paths: named.map((field) => field.name) };
    const request = { matchId: this.#view.matchId, settings, updateMask };
    return viewIn(await this.#change(this.#game.updateLobby, request));
  }

  /** Closes the match to new players and spectators. For the host. */
  async lock(): Promise<Match> {
    return viewIn(await this.#change(this.#game.lockMatch, { matchId: this.#view.matchId }));
  }

  /** Lets people join again. For the host. */
  async unlock(): Promise<Match> {
    const request = { matchId: this.#view.matchId, unlock: true };
    return viewIn(await this.#change(this.#game.lockMatch, request));
  }

  /** Gives the match a new `joinCode`. The old one stops working. For the host. */
  async changeJoinCode(): Promise<Match> {
    return viewIn(await this.#change(this.#game.changeJoinCode, { matchId: this.#view.matchId }));
  }

  /** What viewers give to `Yearworm.openAsViewer`. For the host. */
  async watchCode(): Promise<string> {
    const request = { matchId: this.#view.matchId };
    return (await this.#game.getWatchCode(request, this.#options)).watchCode;
  }

  /** Returns a new watch code, and shuts the old one's viewers out. For the host. */
  async changeWatchCode(): Promise<string> {
    const request = { matchId: this.#view.matchId };
    return (await this.#change(this.#game.changeWatchCode, request)).watchCode;
  }

  /** Shuts a token out of the match and its rematch. Its seats stay. For the host. */
  async revokeAccess(accessId: number): Promise<Match> {
    const request = { matchId: this.#view.matchId, accessId };
    return viewIn(await this.#change(this.#game.revokeAccess, request));
  }

  /** Hands the host's role to a player's or a spectator's token. For the host. */
  async transferHost(accessId: number): Promise<Match> {
    const request = { matchId: this.#view.matchId, accessId };
    return viewIn(await this.#change(this.#game.transferHost, request));
  }

  /**
   * Returns new credentials with the host's role and seats. For the host. The host's old token is
   * revoked. If that is this session's, go on with `openMatch`.
   */
  async reissueHostToken(): Promise<Credentials> {
    const { matchId } = this.#view;
    const { accessToken } = await this.#change(this.#game.reissueHostToken, { matchId });
    return { matchId, accessToken };
  }

  /**
   * Takes a seat from its token, and returns new credentials for its player. For the host.
   * Name the player by their seat in `view`, by their `playerId` or, as an app, by `personId`.
   * A member of a team goes by one of the last two.
   */
  async reassignSeat(
    player: number | { playerId: number } | { personId: string },
    view: Match = this.#view,
  ): Promise<Credentials> {
    const { matchId } = view;
    const named =
      typeof player === "number" ? { seat: player, playerId: playerIdAt(player, view) } : player;
    const { accessToken } = await this.#change(this.#game.reassignSeat, { ...named, matchId });
    return { matchId, accessToken };
  }

  /**
   * The `playerId` of each person who is in the match now, by their person id. It leaves out those
   * who have departed. Only an app is told: for a token, it is empty.
   */
  async people(): Promise<Map<string, number>> {
    const found = await this.#game.getMatch({ matchId: this.#view.matchId }, this.#options);
    const { players: listed, crowd } = viewIn(found);
    const players = listed.filter((player) => !player.departed);
    if (found.people.length > 0 && (crowd?.seats ?? 0) > players.length) {
      for await (const player of this.listPlayers()) players.push(player);
    }
    const present = players.flatMap(peopleIn);
    return new Map(
      found.people
        .filter(({ playerId }) => present.some((person) => person.playerId === playerId))
        .map(({ personId, playerId }) => [personId, playerId]),
    );
  }

  /** Moves this session to the rematch of its finished match, which is opened if need be. */
  async rematch(): Promise<Match> {
    const { matchId } = this.#view;
    const view = viewIn(await this.#change(this.#game.createRematch, { matchId }));
    if (this.#view.matchId === matchId) this.#view = view;
    return view;
  }

  /** The ways to hear the card of `view`. Refused as STALE_MOVE if another is in play by now. */
  media(view: Match = this.#view): Promise<GetMediaResponse> {
    return this.#game.getMedia({ matchId: view.matchId, draw: drawOf(view) }, this.#options);
  }

  /** Ends `updates()`, and fails unanswered and later calls with an AbortError. Seats are kept. */
  close(): void {
    this.#closer.abort();
  }

  get #options(): CallOptions {
    return { token: this.#token, signal: this.#closer.signal, streams: this.#streams };
  }

  #change<Request, Response extends { match?: Match }>(
    call: (request: Request, options: CallOptions) => Promise<Response>,
    request: NoInfer<Request>,
    retry?: boolean,
  ): Promise<Response> {
    const answered = this.#lastChange.then(async () => {
      const response = await call(request, { ...this.#options, retry });
      this.#take(viewIn(response), false);
      return response;
    });
    this.#lastChange = answered.catch(() => {});
    return answered;
  }

  // A call's response and the watch race each other, so the version decides. A snapshot always
  // wins, because the server's database may have been restored to an earlier version.
  #take(view: Match, isSnapshot: boolean) {
    const { matchId, version, rematchId } = this.#view;
    const isNewer =
      view.matchId === matchId ? isSnapshot || view.version >= version : view.matchId === rematchId;
    if (isNewer) this.#view = view;
  }
}

/** A team's members, or else the one person. */
function peopleIn(who: Player | Member): (Player | Member)[] {
  return "members" in who && who.members.length > 0 ? who.members : [who];
}

function viewIn({ match }: { match?: Match }): Match {
  if (!match) throw new TypeError("The server's answer has no view of the match.");
  return match;
}
