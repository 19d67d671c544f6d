"""Playing with strangers (rule A11), across two replicas."""

from faults.ledger import new_id
from harness.api import refused
from harness.apps import BOT_KEY, AppMatch, call


def test_a_preview_shows_the_lobby_and_leaves_no_trace(apps_stack):
    first, second = apps_stack.games
    match = AppMatch(first, BOT_KEY, settings={"target": 4})

    def preview():
        return call(second, "PreviewMatch", join_code=match.code.lower().replace("-", " "))

    lobby = preview()
    assert (lobby.match_id, lobby.player_names, lobby.settings.target, lobby.free_seats) == (
        match.id, ["Ann", "Bo"], 4, 18)
    assert match.do("GetMatch").view.version == 1
    match.start().move(seat=1, leave={})
    running = preview()
    assert (running.started, running.player_names, running.free_seats) == (True, ["Ann"], 0)
    match.do("LockMatch")
    assert [field.name for field, _ in preview().ListFields()] == ["match_id", "locked"]


def test_previews_and_joins_share_the_limit_on_wrong_codes(start_stack):
    replica, other = start_stack(replicas=2, game_flags=["--failed-joins-per-minute", 2]).games
    for method in ("PreviewMatch", "JoinMatch"):
        with refused("JOIN_CODE_NOT_FOUND"):
            call(replica, method, join_code="0000-0000")
    with refused("RATE_LIMITED"):
        call(replica, "PreviewMatch", join_code=AppMatch(other, None).code)


def test_a_host_gets_rid_of_a_spectator_for_good(apps_stack):
    first, second = apps_stack.games
    match = AppMatch(first, BOT_KEY).start()
    pest = call(second, "JoinMatch", join_code=match.code)
    watch = call(second, "WatchMatch", pest.access_token, match_id=match.id)
    next(watch)
    match.do("LockMatch")
    with refused("MATCH_LOCKED"):
        call(second, "JoinMatch", join_code=match.code)
    revoked = match.do("RevokeAccess", access_id=pest.access_id).view.version
    change = {"request_id": new_id()}
    code = match.do("ChangeJoinCode", **change).view.join_code
    assert code == match.do("ChangeJoinCode", **change).view.join_code != match.code
    match.do("LockMatch", unlock=True)

    heard = []
    with refused("PLAYER_DEPARTED"):
        for each in watch:
            heard.append(each.update.version)
    assert heard[-1] == revoked
    for method in ("PreviewMatch", "JoinMatch"):
        with refused("JOIN_CODE_NOT_FOUND"):
            call(second, method, join_code=match.code)
        assert call(second, method, join_code=code).match_id == match.id
    for method in ("GetMatch", "GetMedia"):
        with refused("PLAYER_DEPARTED"):
            match.do(method, pest.access_token)
    history = call(first, "ListUpdates", pest.access_token, match_id=match.id)
    assert history.updates[-1].version == revoked
    with refused("BAD_TOKEN"):
        match.move(finish={}).rematch().do("GetMatch", pest.access_token)


def test_a_host_keeps_finish_for_themselves_and_hands_it_on_with_the_role(stack):
    match = AppMatch(stack.game, None, settings={"host_only_finish": True})
    cy = call(stack.game, "JoinMatch", join_code=match.code, player_names=["Cy"])
    with refused("HOST_ONLY"):
        match.start().move(cy.access_token, finish={})
    match.do("TransferHost", access_id=cy.access_id)
    with refused("HOST_ONLY"):
        match.move(finish={})
    assert match.move(cy.access_token, finish={}).view.finished


def test_a_removal_by_player_id_hits_the_right_player_after_the_seats_close_up(stack):
    match = AppMatch(stack.game, None, player_names=["Ann", "Bo", "Cy"])
    ann, bo, _ = match.view.players
    match.move(player_id=ann.player_id, leave={})
    match.move(remove={"target_seat": 1, "target_player_id": bo.player_id})
    assert [player.name for player in match.view.players] == ["Cy"]
