"""The first page of the guide: its commands, and its table of phases."""

import collections
import random
import re
import time

from harness.api import bearer, game
from manual import code_blocks, run_script, section

PAGE = "guide/README.md"


def test_curl_and_jq_alone_play_a_whole_match(stack, tmp_path):
    blocks = code_blocks(PAGE, "A first match with curl")
    output = run_script("".join(blocks), tmp_path, {"YEARWORM_GAME_URL": stack.game.http_url,
                                                    "YEARWORM_DECK_URL": stack.deck.http_url})
    for expected in ('"NOT_YOUR_TURN"', '"PHASE_PLACED"', '"END_REASON_TARGET_REACHED"',
                     '[1,"matchCreated"'):
        assert expected in output
    assert re.search(r'"winners": \[\s+"(Ann|Bo)"', output)
    assert (tmp_path / "song.png").read_bytes().startswith(b"\x89PNG")


def name_of(allowed):
    return game.MoveKind.Name(allowed.kind).removeprefix("MOVE_KIND_").lower()


def test_the_table_of_phases_has_exactly_the_moves_that_the_server_offers(stack):
    rows = re.findall(r"^\| `([A-Z_]+)` \|(.*)\|(.*)\|(.*)\|$", section(PAGE, "The phases"), re.M)
    listed = {(phase, role): set(re.findall(r"`([a-z_]+)`", cell)) for phase, *cells in rows
              for role, cell in zip(("active", "other", "host"), cells)}
    offered = collections.defaultdict(set)
    stub, chance = stack.game.stub, random.Random(1)

    def note(view):
        phase = game.Phase.Name(view.phase).removeprefix("PHASE_")
        roles = [("active" if seat == view.active_seat else "other", player.allowed_moves)
                 for seat, player in enumerate(view.players)]
        for role, moves in [*roles, ("host", view.host_moves)]:
            offered[phase, role] |= set(map(name_of, moves)) - {"leave", "remove", "finish"}
        return view

    def play(moves, **settings):
        """A host without a seat, and one token for the players."""
        host = stub.CreateMatch(game.CreateMatchRequest(settings={
            "target": 50, "starting_tokens": 5, "result_seconds": 0, "seed": 1, **settings}))
        token = bearer(stub.JoinMatch(game.JoinMatchRequest(
            join_code=host.join_code, player_names=["Ann", "Bo", "Cy"])).access_token)

        def read():
            return note(stub.GetMatch(game.GetMatchRequest(match_id=host.match_id),
                                      metadata=token).match)

        def move(**fields):
            stub.SubmitMove(game.SubmitMoveRequest(match_id=host.match_id, move=fields),
                            metadata=token)

        read()
        stub.StartMatch(game.StartMatchRequest(match_id=host.match_id),
                        metadata=bearer(host.access_token))
        moves(read, move)
        move(seat=0, finish={})
        read()

    def at_random(read, move):
        for _ in range(40):
            view = read()
            seat, allowed = chance.choice([
                (seat, allowed) for seat, player in enumerate(view.players)
                for allowed in player.allowed_moves
                if name_of(allowed) not in ("leave", "remove", "finish", "override")])
            guess = {"title": "Not its name"}
            fields = {"guess": guess}.get(name_of(allowed), {})
            if allowed.slots and (allowed.cost == 0 or chance.random() < 0.5):
                fields = {"slot": chance.choice(allowed.slots)}
                fields |= {"guess": guess} if name_of(allowed) == "challenge" else {}
            move(seat=seat, **{name_of(allowed): fields})

    def too_slowly(read, move):
        read()
        move(play={})
        while read().phase != game.PHASE_TIMED_OUT:
            time.sleep(0.1)
        move(guess={"title": "Not its name"})
        read()
        move(reveal={})
        move(next={})
        read()

    for _ in range(5):
        play(at_random, mode=game.MODE_PRO)
    play(too_slowly, preview_seconds=1)
    assert dict(offered) == listed
