"""Pauses and take-backs, by command and with two people at their terminals at once."""

import pytest

from harness.script_match import ScriptMatch
from play_fixtures import *  # noqa: F401,F403
from play_fixtures import import_deck
from play_terminal import DOWN, ENTER


@pytest.fixture
def ann_and_bo(play, new_cli, stack):
    ann = play("Ann", "--online", "--challenge-window-seconds", 0, "--turn-seconds", 600)
    code = ann.see(r"Join code +(\w{4}-\w{4})")[1]
    bo = play("Bo", "--join", code, user=new_cli(stack.client_env))
    ann.see("2 players")
    ann.press(ENTER, then="Ann, when")
    return ann, bo


def test_commands_pause_resume_and_name_the_turn_to_take_back(cli, known_deck):
    match = ScriptMatch(cli, "Ann,Bo", "--turn-seconds", 600)
    match.take_turn(match.right_slot)
    assert match.move("pause")["paused"] and not match.view["deadlines"]
    assert match.refusal("place", 0) == "MATCH_PAUSED"
    assert match.move("resume")["deadlines"]
    match.move("place", 0)
    assert match.refusal("take-back", "--turn", 7) == "TURN_OUT_OF_REACH"
    assert match.move("take-back", "--turn", 1)["active_seat"] == 0 and match.cards == [1, 1]


def test_the_host_pauses_and_everyone_sees_it(ann_and_bo):
    ann, bo = ann_and_bo
    bo.see("s to the reveal")
    ann.press("mb", then="Stop every clock")
    ann.press(ENTER, then="Paused")
    bo.see("Every clock stands until the host")
    assert "to the reveal" not in bo.text
    ann.go_on(then="Ann, when")
    bo.see("s to the reveal")


def test_a_take_back_that_is_being_confirmed_stays_with_its_turn(ann_and_bo):
    ann, bo = ann_and_bo
    ann.place(0)
    ann.reveal()
    ann.go_on(then="Bo is listening")
    ann.press("mu", then="Take back Ann's turn")
    bo.see("Bo, when")
    bo.place(0)
    ann.see("Bo chose slot 0")
    ann.press(DOWN + ENTER, then="Ann, when")
    bo.see("takes back Ann's turn")


def test_only_the_host_is_offered_a_search_and_has_to_ask_for_it(start_stack, new_cli, play):
    stack = start_stack(deck_flags=["--http-listen", ""])
    host = new_cli(stack.client_env)
    import_deck(host, "bare", [f"Melody {year},Orchestra,{year}," for year in range(1950, 1990)])
    ann = play("Ann", "--online", "--deck", "bare", user=host)
    code = ann.see(r"Join code +(\w{4}-\w{4})")[1]
    bo = play("Bo", "--join", code, user=new_cli(stack.client_env))
    ann.see("2 players")
    ann.press(ENTER, then="v search")
    bo.see("This song has no link")
    assert "v search" not in bo.text
    ann.confirm("v", then="Esc back")
    assert "/search/Melody" in ann.scan()
