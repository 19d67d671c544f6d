"""Together in the terminal: online, with bots, and down a pipe."""

from play_fixtures import *  # noqa: F401,F403
from play_fixtures import heard_year, slot_for
from play_terminal import ENTER


def test_two_terminals_answer_at_once_in_a_crowd(play, new_cli, stack, decades):
    ann = play("Ann", "--online", "--together", "--target", 2, "--deck", decades)
    code = ann.see(r"Join code +(\w{4}-\w{4})")[1]
    names = [word for n in range(20) for word in ("--name", f"Guest {n}")]
    new_cli(stack.client_env).run("match", "join", code, *names)
    bo = play("Bo", "--join", code, user=new_cli(stack.client_env))
    ann.see("22 players")
    ann.press(ENTER, then="Everyone ready")
    bo.see("The host starts the song")
    ann.go_on(then="Ann, when")
    bo.see("Bo, when")
    right = slot_for(bo, heard_year(bo))
    bo.press(str(right) + ENTER, then="Enter commit")
    ann.press(str(1 - right) + ENTER, then="Enter commit")
    bo.go_on(then="Your answer is in")
    ann.press("r", then="1 of 22")
    ann.press(ENTER, then="Not this time")
    bo.see("Bo gets the card")
    ann.go_on(then="Bo wins the match")
    bo.see("Bo wins the match")


def test_bots_wait_for_a_person_who_missed_the_last_card(cli):
    script = "play\nreveal\nnext\nplay\nplace 0\ncommit\n"
    updates = cli.lines("play", "Ann", "--bots", 2, "--together", stdin=script)
    assert not [each for each in updates if "error" in each]
    match = cli.lines("play", "--resume")[0]["match"]
    assert match["round"] == 2 and match["players"][0]["committed"]


def test_bots_alone_play_to_the_end(cli):
    done = cli.run("play", "--bots", 3, "--together", "--target", 3)
    assert "The match is over" in done.stdout and "3 cards" in done.stdout
