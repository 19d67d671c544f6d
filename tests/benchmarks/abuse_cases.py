"""What the one caller of abuse.py does in each case."""

import contextlib
import functools
import gzip
import math
import urllib.parse
from typing import Any, Callable, Optional

import abusers
from abusers import Abuser
from deck_calls import call, playlist
from faults import large_matches
from faults.ledger import Caller, Table, new_id
from faults.meters import MIB
from faults.worst_requests import LIGATURE, Limits, padded
from harness.api import bearer, deck, game
from harness.programs import ADMIN_TOKEN, wait_until
from harness.service import Service
from harness.stack import Stack
from raw_http import DECK, GAME

# The abuser's matches and the other one mostly belong to the first app, and so share its quota of
# new matches. Where the abuser needs a secret key, it has the second's.
APP_KEY, OTHER_KEY = "app-key-of-the-benchmark", "app-key-of-the-abuser"
KEYS = {"YEARWORM_APP_KEYS": f"benchmark:{APP_KEY}:600,other:{OTHER_KEY}"}
GAME_LIMITS = Limits(16 << 10, 1000)


class Scene:
    """Sets up each case. `scale` shrinks those that an unguarded service would not survive."""

    def __init__(self, stack: Stack, scale: float, cleanup: contextlib.ExitStack) -> None:
        self._stack, self._scale, self._cleanup = stack, scale, cleanup
        self._caller = Caller(stack.games)

    def _game(self, *call: Any, **options: Any) -> Abuser:
        return abusers.Calls(self._stack.game.address, "Game", *call, **options)

    def _deck(self, *call: Any, **options: Any) -> Abuser:
        return abusers.Calls(self._stack.deck.address, "Deck", *call, **options)

    def _scaled(self, size: int) -> int:
        return math.ceil(size * self._scale)

    def _table(self) -> Table:
        return Table(self._caller, app_key=APP_KEY)

    def _long_match(self, rows: int) -> Table:
        table = large_matches.match_of_short_rows(self._stack, self._table(), rows)
        table.get(self._stack.game)
        return table

    def nothing(self) -> Abuser:
        return self._game("GetMatch", [], 0)

    def _oversized(self, method: str) -> Abuser:
        # An empty unknown field, which costs a parser the most for each byte.
        return self._deck(method, [b"\x7a\x00"], self._scaled(4), repeats=self._scaled(32 * MIB))

    def oversized_qr_requests(self) -> Abuser:
        return self._oversized("RenderQr")

    def oversized_edits(self) -> Abuser:
        return self._oversized("EditSongs")

    def largest_qr_codes(self) -> Abuser:
        requests = [deck.RenderQrRequest(payload=f"{number:x<2331}", format=deck.QR_FORMAT_PNG,
                                         module_pixels=20) for number in range(1000)]
        return self._deck("RenderQr", _serialised(*requests), self._scaled(1000))

    def long_settings(self) -> Abuser:
        table = self._table()
        request = game.UpdateLobbyRequest(match_id=table.id,
                                          settings={"tags": large_matches.LONG_TAGS})
        return self._game("UpdateLobby", _serialised(request), 300, table.tokens[0])

    def loading_a_600_mb_match(self) -> Abuser:
        table = large_matches.lobby_of_long_rows(self._stack, self._table(), self._scaled(99_000))
        return self._game("GetMatch", _serialised(game.GetMatchRequest(match_id=table.id)), 300)

    def long_resumes(self) -> Abuser:
        table = self._long_match(self._scaled(99_000))
        table.move(0, finish={})
        request = game.WatchMatchRequest(match_id=table.id, after_version=0)
        return self._game("WatchMatch", _serialised(request), self._scaled(100), table.tokens[1],
                          reads=True)

    def old_versions(self) -> Abuser:
        rows = max(1000, self._scaled(99_000))
        table = self._long_match(rows)
        requests = [game.GetMatchRequest(match_id=table.id, version=rows - back)
                    for back in range(1, 301)]
        return self._game("GetMatch", _serialised(*requests), 300, table.tokens[1])

    def slow_resumes(self) -> Abuser:
        table = large_matches.match_of_large_views(self._stack, self._caller, APP_KEY)
        request = game.WatchMatchRequest(match_id=table.id, after_version=table.view.version)
        for _ in range(130):
            table.move(0, place={"slot": 0})
        return self._game("WatchMatch", _serialised(request), self._scaled(512), table.join())

    def refused_rematches(self) -> Abuser:
        table = self._table()
        request = game.CreateRematchRequest(match_id=table.id)
        return self._game("CreateRematch", _serialised(request), 300, table.join())

    def too_many_watches(self) -> Abuser:
        table = self._table().start()
        request = game.WatchMatchRequest(match_id=table.id)
        return self._game("WatchMatch", _serialised(request), 1000, table.join(), seconds=2)

    def settings_without_a_token(self) -> Abuser:
        requests = [game.UpdateLobbyRequest(match_id=new_id(), settings={"decks": ["builtin"]})
                    for _ in range(10_000)]
        return self._game("UpdateLobby", _serialised(*requests), 1000)

    def _json(self, path: str, text: str, token: Optional[str] = None) -> Abuser:
        service = self._stack.game if path.startswith(GAME) else self._stack.deck
        options = {"body": gzip.compress(text.encode()), "token": token, "content_encoding": "gzip"}
        return functools.partial(abusers.http_requests, service.http_url, path, options)

    def folded_lobby_mask(self) -> Abuser:
        return self._json(GAME + "UpdateLobby", _folded_mask(16_000))

    def folded_song_mask(self) -> Abuser:
        return self._json(DECK + "UpdateSong", _folded_mask(130_000), OTHER_KEY)

    def empty_edits(self) -> Abuser:
        edits = ",".join(["{}"] * self._scaled(8_000_000))
        return self._json(DECK + "EditSongs", f'{{"edits":[{edits}]}}', OTHER_KEY)

    def padded_waits(self) -> Abuser:
        table = self._table()
        request = game.GetMatchRequest(match_id=table.id, after_version=2, wait_seconds=30)
        return self._game("GetMatch", [padded(request, GAME_LIMITS)], 200, table.tokens[1],
                          seconds=0.2)

    def padded_streams(self) -> Abuser:
        table = self._table()
        request = game.PlayMatchRequest(watch={"match_id": table.id})
        return self._game("PlayMatch", [padded(request, GAME_LIMITS)], 500, table.tokens[1])

    def _match_of_guesses(self) -> tuple[Table, Any]:
        """With the request that erases whoever made them."""
        table = self._table().start()
        guessed = table.move(0, guess={"title": "a guess"}).version
        large_matches.repeat_row(self._stack, table, guessed, self._scaled(99_000))
        table.move(0, replace={})
        return table, game.ErasePlayerRequest(match_id=table.id, name="Ann")

    def _freeze_once(self, replica: Service, is_under_way: str) -> None:
        wait_until(lambda: self._stack.query(is_under_way), 60, "the work to begin")
        replica.freeze()
        self._cleanup.callback(replica.kill)

    def frozen_erasure(self) -> Abuser:
        table, erasure = self._match_of_guesses()
        doomed = self._cleanup.enter_context(Service("game", self._stack.database_url))
        erasing = game.AdminServiceStub(doomed.channel).ErasePlayer.future(
            erasure, metadata=bearer(ADMIN_TOKEN))
        self._cleanup.callback(erasing.cancel)
        self._freeze_once(doomed, "SELECT 1 FROM game.log WHERE version = 9 AND request_digest = 0")
        moves = (game.SubmitMoveRequest(match_id=table.id, move={kind: {}})
                 for kind in ("pause", "resume"))
        return self._game("SubmitMove", _serialised(*moves), 1, table.tokens[0], interval=0.01)

    def long_erasure(self) -> Abuser:
        _, erasure = self._match_of_guesses()
        return abusers.Calls(self._stack.game.address, "Admin", "ErasePlayer", _serialised(erasure),
                             1, ADMIN_TOKEN, interval=0.5)

    def frozen_import(self) -> Abuser:
        doomed = self._cleanup.enter_context(Service("deck", self._stack.database_url, env=KEYS))
        importing = doomed.stub.ImportDeck.future(
            deck.ImportDeckRequest(deck="big", file=playlist(range(50_000))),
            metadata=bearer(OTHER_KEY))
        self._cleanup.callback(importing.cancel)
        self._freeze_once(doomed, "SELECT 1 FROM deck.app_usage WHERE app = 'other' AND songs > 0")
        again = deck.ImportDeckRequest(deck="big", file=playlist(range(500)), replace=True)
        return self._deck("ImportDeck", _serialised(again), 1, OTHER_KEY, interval=0.2)

    def _lobby_of_long_names(self, count: int, **settings: Any) -> Table:
        table = Table(self._caller, [_long_name(0)], APP_KEY, **settings)
        for number in range(1, count):
            request = game.JoinMatchRequest(join_code=table.code, team=f"Team {number // 10}",
                                            player_names=[_long_name(number)])
            table.note(self._caller.call("JoinMatch", request))
        return table

    def loading_long_names(self) -> Abuser:
        table = self._lobby_of_long_names(190, first_player=_long_name(189))
        changed = large_matches.change_settings(table, target=5).version
        large_matches.repeat_row(self._stack, table, changed, 1000)
        table.move(0, finish={})
        request = game.GetMatchRequest(match_id=table.id)
        # A finished match leaves the cache after two seconds, and is then loaded anew.
        return self._game("GetMatch", _serialised(request), 1, interval=3.1)

    def taken_names(self) -> Abuser:
        table = self._lobby_of_long_names(199, mode=game.MODE_CO_OP)
        request = game.JoinMatchRequest(join_code=table.code, player_names=[_long_name(198)])
        return self._game("JoinMatch", _serialised(request), 100)

    def refused_starts(self) -> Abuser:
        tables = [Table(self._caller, ["Ann"], OTHER_KEY, decks=["builtin"] * 100, min_year=2900)
                  for _ in range(120)]
        requests = (game.StartMatchRequest(match_id=table.id) for table in tables)
        return self._game("StartMatch", _serialised(*requests), 120, OTHER_KEY)

    def endless_rematches(self) -> Abuser:
        table = self._table()
        return functools.partial(abusers.rematches, self._stack.game.address, table.id,
                                 table.tokens[1])

    def waiting_reads(self) -> Abuser:
        table = self._table().start()
        return functools.partial(abusers.waiting_reads, self._stack.game.address, table.id,
                                 table.tokens[0])

    def many_creates(self) -> Abuser:
        request = game.CreateMatchRequest(settings={"decks": ["builtin"] * 100})
        return self._game("CreateMatch", _serialised(request), 48, OTHER_KEY)

    def short_resumes(self) -> Abuser:
        table = self._lobby_of_long_names(200, mode=game.MODE_CO_OP)
        request = game.WatchMatchRequest(match_id=table.id, after_version=199)
        return self._game("WatchMatch", _serialised(request), 200, table.tokens[0], seconds=1)

    def unreadable_matches(self) -> Abuser:
        for _ in range(300):
            Table(self._caller, ["Ann"], OTHER_KEY)
        self._stack.query("UPDATE game.log SET format = 30000, commit_time = '2001-01-01'; "
                          "UPDATE game.matches SET create_time = '2001-01-01'")
        self._stack.game.restart()
        return self.nothing()

    def new_connections(self) -> Abuser:
        return functools.partial(abusers.new_connections, self._stack.deck.address)

    def one_byte_ranges(self) -> Abuser:
        decks = self._stack.deck
        call(decks, "CreateDeck", deck="clips")
        call(decks, "EditSongs", deck="clips", edits=[{
            "add": {"title": "Song", "artist": "Band", "year": 2000},
            "clip": {"audio": b"\0\0\0\x18ftyp".ljust(2 * MIB, b"\1")}}])
        [song] = call(decks, "Deal", decks=["clips"], shuffle_key=b"key", count=1).songs
        return functools.partial(abusers.http_requests, decks.http_url,
                                 urllib.parse.urlsplit(song.qr_payload).path + "/audio",
                                 {"method": "GET", "body": None, "range": "bytes=0-0"})


CASES: dict[str, Callable[[Scene], Abuser]] = {
    "no abuse": Scene.nothing,
    "64 MiB to RenderQr, no token": Scene.oversized_qr_requests,
    "64 MiB to EditSongs, no token": Scene.oversized_edits,
    "1,000 of the largest QR codes at once": Scene.largest_qr_codes,
    "settings of 6 KB, over and over": Scene.long_settings,
    "loading a match of 600 MB, no token": Scene.loading_a_600_mb_match,
    "100 resumes of 99,000 updates": Scene.long_resumes,
    "300 reads of old versions at once": Scene.old_versions,
    "512 unread resumes of large views": Scene.slow_resumes,
    "a spectator's rematches": Scene.refused_rematches,
    "a spectator's 1,000 watches": Scene.too_many_watches,
    "settings for unknown matches, no token": Scene.settings_without_a_token,
    "a folded mask to UpdateLobby, no token": Scene.folded_lobby_mask,
    "a folded mask to UpdateSong": Scene.folded_song_mask,
    "8 million empty edits, in gzip": Scene.empty_edits,
    "padded reads that wait, and hang up": Scene.padded_waits,
    "500 padded streams": Scene.padded_streams,
    "moves in a match whose erasure has frozen": Scene.frozen_erasure,
    "an erasure from 99,000 rows": Scene.long_erasure,
    "imports of a deck whose import has frozen": Scene.frozen_import,
    "loading a lobby of 190 long names, no token": Scene.loading_long_names,
    "joins with a taken name, among 199 long ones": Scene.taken_names,
    "refused starts of 120 lobbies with 100 decks": Scene.refused_starts,
    "a guest's endless rematches": Scene.endless_rematches,
    "500 waiting reads, woken by one move": Scene.waiting_reads,
    "48 callers create with 100 decks": Scene.many_creates,
    "200 resumes, one update behind": Scene.short_resumes,
    "300 idle matches that cannot be read": Scene.unreadable_matches,
    "new gRPC connections beside 200 idle ones": Scene.new_connections,
    "one-byte ranges of a clip of 2 MiB": Scene.one_byte_ranges,
}


def _serialised(*requests: Any) -> list[bytes]:
    return [request.SerializeToString() for request in requests]


def _folded_mask(size: int) -> str:
    return '{"updateMask":"' + "a" * size + "(" + "b," * (size // 2 - 1) + 'b)"}'


def _long_name(number: int) -> str:
    return f"{LIGATURE * 29}{number}"
