"""Whole matches, each mode and each table rule, by command line through the real services."""

import pytest

from harness.programs import wait_until
from harness.script_match import ScriptMatch

pytestmark = pytest.mark.usefixtures("known_deck")


def test_four_players_reach_a_winner_at_ten_cards_with_a_skip_a_buy_and_a_challenge(cli):
    match = ScriptMatch(cli, "Ann,Bo,Cy,Di")
    watch = cli.start("match", "watch", match.id, "--after", 0, "--json")
    assert (match.cards, match.tokens, match.view["cards_left"]) == ([1] * 4, [2] * 4, 95)

    skipped = match.song
    match.move("skip")
    assert match.song != skipped
    match.take_turn(match.right_slot)

    match.move("guess", *match.name)
    match.move("place", match.wrong_slot)
    match.move("challenge", match.right_slot, "--as", "Cy")
    assert match.move("reveal")["turn"]["result"]["fate"] == "CARD_FATE_STOLEN"
    match.move("next")
    assert (match.cards, match.tokens) == ([2, 1, 2, 1], [1, 3, 1, 2])

    seen = []
    while not match.view["finished"]:
        if match.view["active_seat"] == 1 and match.tokens[1] == 3:
            match.move("buy")
            match.move("next")
        else:
            is_ann = match.view["active_seat"] == 0
            match.take_turn(match.right_slot if is_ann else match.wrong_slot)
        while len(seen) < match.view["version"]:
            seen.append(watch.read_json())

    assert (match.cards, match.view["winner_seats"]) == ([10, 2, 2, 1], [0])
    assert watch.process.wait(30) == 0
    assert [update["version"] for update in seen] == list(range(1, match.view["version"] + 1))
    assert seen[-1]["match"] == match.view
    history = cli.lines("match", "history", match.id)
    assert [update["events"] for update in history] == [update["events"] for update in seen]
    story = cli.run("match", "history", match.id).stdout
    for sentence in (f'The card is skipped: it was "{skipped.title}"', "Cy steals the card.",
                     "Bo bought the card.", "Ann wins."):
        assert sentence in story


def test_chill_pays_for_one_right_field(cli):
    match = ScriptMatch(cli, "Ann,Bo", "--mode", "chill", "--first", "Bo")
    match.move("guess", "--artist", match.song.artist.upper())
    match.take_turn(match.wrong_slot)
    assert match.tokens == [3, 4]


def test_pro_needs_the_name_and_refunds_a_winning_challenger(cli):
    match = ScriptMatch(cli, "Ann,Bo", "--mode", "pro")
    match.move("place", match.wrong_slot)
    match.move("challenge")
    assert match.refusal("reveal") == "AWAITING_CHALLENGE_ANSWER"
    match.move("challenge", match.right_slot, *match.name)
    match.move("reveal")
    match.move("next")
    match.take_turn(match.right_slot)
    assert (match.cards, match.tokens) == ([1, 2], [5, 5])


def test_quick_fire_releases_the_link_at_play_and_a_watcher_hears_of_the_time_out(cli):
    match = ScriptMatch(cli, "Ann,Bo", "--mode", "quick-fire", "--preview-seconds", 1)
    assert match.view["turn"]["qr_payload"] == ""
    assert match.refusal("place", 0) == "NOT_PLAYED"
    played = match.move("play")
    watch = cli.start("match", "watch", match.id, "--json", "--after", played["version"])
    assert watch.read_json()["match"]["phase"] == "PHASE_TIMED_OUT"
    assert match.refusal("place", match.right_slot) == "TIME_IS_UP"
    assert cli.json("match", "media", match.id)["qr_payload"] == match.view["turn"]["qr_payload"]


def test_every_house_rule_has_a_flag(cli):
    match = ScriptMatch(
        cli, "Ann, Bo", "--mode", "PRO", "--target", 7, "--first", "Bo", "--years", "1950-1999",
        "--seed", 2**64 - 1, "--starting-tokens", 0, "--name-bonus", "none", "--name-to-win",
        "title-or-artist", "--no-refund-winning-challenge", "--preview-seconds", 11,
        "--challenge-window-seconds", 12, "--challenge-answer-seconds", 13, "--result-seconds", 14,
        "--turn-seconds=15", "--forgive-typos", "--allow-late-joins", "--tag", "pop",
        "--host-only-finish", start=False)
    assert match.view["settings"] == {
        "mode": "MODE_PRO", "target": 7, "first_player": "Bo", "decks": ["known-answers"],
        "min_year": 1950, "max_year": 1999, "tags": ["pop"], "seeded": True,
        "starting_tokens": 0, "name_bonus": "NAME_RULE_NONE",
        "name_to_win": "NAME_RULE_TITLE_OR_ARTIST", "refund_winning_challenge": False,
        "preview_seconds": 11, "challenge_window_seconds": 12, "challenge_answer_seconds": 13,
        "result_seconds": 14, "turn_seconds": 15, "forgive_typos": True, "allow_late_joins": True,
        "host_only_finish": True}
    assert match.move("finish")["settings"]["seed"] == str(2**64 - 1)


def test_arguments_are_taken_literally(cli):
    match = ScriptMatch(cli, "[Ann],play")
    match.move("guess", "--title=", "--artist", "--help", "--as", "[Ann]")
    match.move("place", 0)
    guess = match.move("reveal")["turn"]["result"]["placement"]["guess"]
    assert guess == {"title": "", "artist": "--help", "year": 0}
    cli.run("play", "[Ann]", "--target", 3, "move", "--deck", "known-answers", "Cy")
    players = cli.json("match", "show", cli.lines("admin", "list", "--limit", 1)[0]["match_id"])
    assert [player["name"] for player in players["match"]["players"]] == ["[Ann]", "move", "Cy"]


def test_the_host_changes_only_the_settings_that_are_named(cli):
    match = ScriptMatch(cli, "Ann", "--seed", 1, "--target", 4, "--years", "1950-1960", start=False)
    cli.run("match", "update", match.id, "--mode", "chill", "--reset", "seed", "--years", "1970-")
    settings = match.show()["settings"]
    assert (settings["mode"], settings["target"], settings["min_year"]) == ("MODE_CHILL", 4, 1970)
    assert not {"seed", "max_year"} & settings.keys()


def test_a_near_miss_can_be_overridden_and_a_year_corrected(cli):
    match = ScriptMatch(cli, "Ann,Bo")
    starter_year = match.view["players"][0]["timeline"][0]["year"]
    match.move("guess", "--title", match.song.title + "e", "--artist", match.song.artist)
    slot = match.wrong_slot
    match.move("place", slot)
    assert match.move("reveal")["turn"]["result"]["placement"]["near_miss"]
    assert match.refusal("override", "--as", "Ann") == "OWN_GUESS"
    match.move("override", "Ann")
    match.move("correct", starter_year + (1 if slot else -1))
    assert (match.cards, match.tokens) == ([2, 1], [3, 2])


def test_the_turn_clock_moves_a_match_on(cli):
    match = ScriptMatch(cli, "Ann,Bo", "--turn-seconds", 1, "--result-seconds", 1)
    wait_until(lambda: match.show()["turn"]["number"] > 1, what="the second turn")


def test_players_can_be_replaced_removed_and_late_and_a_match_finished(cli, new_cli, stack):
    match = ScriptMatch(cli, "Ann,Bo,Cy", "--allow-late-joins")
    unplayable = match.song
    match.move("replace")
    assert match.song != unplayable and match.tokens == [2, 2, 2]
    assert match.refusal("skip", "--draw", 1) == "STALE_MOVE"
    late = new_cli(stack.client_env)
    late.run("match", "join", match.code.lower(), "--name", "Zoë")
    assert late.refusal("move", match.id, "remove", "Bo")["reason"] == "HOST_ONLY"
    match.move("remove", "ZOË")
    assert match.refusal("remove", "Nobody") == "PLAYER_NOT_FOUND"
    assert match.refusal("leave") == "AMBIGUOUS_SEAT"
    match.move("leave", "--as", "cy")
    match.move("finish")
    assert [player["departed"] for player in match.view["players"]] == [False, False, True, True]
    assert match.view["winner_seats"] == [0, 1]


def test_one_home_with_several_tokens_uses_the_one_that_can_move(cli):
    match = ScriptMatch(cli, "Ann", "--challenge-window-seconds", 600, start=False)
    for flags in (["--spectate"], ["--name", "Bo"], ["--name", "Cy"]):
        cli.run("match", "join", match.code, *flags)
    match.start()
    assert match.refusal("challenge", 0) == "NOT_PLACED"
    match.move("place", match.right_slot)
    assert match.refusal("reveal") == "CHALLENGE_WINDOW_OPEN"
    assert match.refusal("pass") == "AMBIGUOUS_SEAT"
    match.move("pass", "--as", "Cy")
    match.move("pass")
    match.move("reveal")
    match.move("next")
    assert match.move("skip")["active_seat"] == 1
    assert match.tokens == [2, 1, 2]


def test_a_repeated_request_id_has_one_effect_though_the_view_has_changed(cli):
    match = ScriptMatch(cli, "Ann", start=False)
    for name in ("Bo", "Cy"):
        cli.run("match", "join", match.code, "--name", name)
    removed = match.move("remove", "Bo", "--request-id", "first")
    assert match.move("remove", "Bo", "--request-id", "first") == removed
    match.start()
    skipped = match.move("skip", "--request-id", "second")
    match.move("leave", "--as", "Ann")
    assert match.move("skip", "--request-id", "second") == skipped
    assert match.refusal("buy", "--request-id", "second") == "REQUEST_ID_REUSED"
    assert match.show()["players"][1]["tokens"] == 2


def test_a_new_seat_token_works_from_anywhere_and_revokes_the_old_one(cli, new_cli, stack):
    lost, found = new_cli(stack.client_env), new_cli(stack.client_env)
    match = ScriptMatch(cli, "Ann", start=False)
    lost.run("match", "join", match.code, "--name", "Bo")
    cli.run("match", "update", match.id, "--first", "Bo")
    match.start()
    token = cli.json("match", "reassign", match.id, "Bo")["access_token"]
    assert lost.refusal("move", match.id, "place", 0, "--as", "Bo")["code"] in (
        "PERMISSION_DENIED", "UNAUTHENTICATED")
    assert found.json("move", match.id, "place", 0, "--token", token)["match"]["turn"]["slot"] == 0
    found.run("move", match.id, "place", 1, env={"YEARWORM_TOKEN": token})


def test_saved_tokens_follow_rematches_that_someone_else_opened(cli, new_cli, stack):
    guest = new_cli(stack.client_env)
    match = ScriptMatch(cli, "Ann", start=False)
    guest.run("match", "join", match.code, "--name", "Bo")
    for _ in range(3):
        match.start()
        match.move("finish")
        match.id = cli.json("match", "rematch", match.id)["match"]["match_id"]
    assert match.start()["active_seat"] == 1
    assert guest.json("move", match.id, "place", 0)["match"]["turn"]["slot"] == 0


def test_a_spectator_sees_every_earlier_view_and_cannot_move(cli, new_cli, stack):
    match = ScriptMatch(cli, "Ann")
    first = match.view
    match.take_turn(0)
    spectator = new_cli(stack.client_env)
    spectator.run("match", "join", match.code, "--spectate")
    assert spectator.json("match", "show", match.id, "--at", first["version"]) == {"match": first}
    assert spectator.refusal("move", match.id, "finish")["code"] == "PERMISSION_DENIED"


def test_an_operator_lists_reads_ends_and_deletes_matches(cli, new_cli, stack):
    match = ScriptMatch(cli, "Ann")
    operator = new_cli(stack.client_env)
    [newest] = operator.lines("admin", "list", "--state", "unfinished", "--limit", 1)
    assert newest["match_id"] == match.id
    assert operator.json("match", "show", match.id, "--admin")["match"] == match.view
    operator.refusal("admin", "end", match.id, env={"YEARWORM_ADMIN_TOKEN": match.token})
    assert operator.json("admin", "end", match.id)["match"]["end_reason"] == "END_REASON_OPERATOR"
    assert operator.json("admin", "delete", match.id) == {}
    assert cli.refusal("match", "show", match.id)["reason"] == "MATCH_NOT_FOUND"
