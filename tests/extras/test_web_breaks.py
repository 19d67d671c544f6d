"""Pauses, take-backs, join links and songs without links, with several browsers at once."""

import pytest

import deck_calls
from browser import PHONE
from harness import api
from harness.apps import call
from web_party import *  # noqa: F401,F403
from web_party import Party, urls_of


@pytest.fixture
def servers(start_stack):
    return start_stack(game_flags=["--failed-joins-per-minute", 1], replicas=2)


def test_a_link_a_pause_and_a_take_back_that_crosses_the_next_move(servers, open_page, new_cli):
    cli = new_cli(servers.client_env)
    party = Party(open_page(urls_of(servers)), cli, api.game.MODE_ORIGINAL, 10, "Ann", PHONE)
    party.run("match", "update", "--challenge-window-seconds", 0)
    assert party.join_link.endswith(party.view()["link_code"])
    for replica in servers.games:
        with api.refused("JOIN_CODE_NOT_FOUND"):
            call(replica, "PreviewMatch", join_code="ZZZZ-ZZZZ")
    ann, bo = party.tv, party.join("Bo")
    ann.press("Start")
    ann.press_in_menu("Pause for a break")
    bo.find("h1", "Paused")
    for label in ("Resume", "or earlier", "Reveal", "Next", "More", "Take back Ann's turn"):
        ann.press(label)
    bo.press("or earlier")
    ann.find("h1", "Bo has placed")
    ann.press("Yes")
    ann.find("h1", "Your turn")
    assert party.view()["turn"]["number"] == 1


def test_the_tvs_code_for_a_song_without_a_link_leads_to_a_page_that_names_nothing(
        stack, cli, open_page):
    deck_calls.call(stack.deck, "ImportDeck", deck="web-bare", file=deck_calls.playlist(range(9)))
    page = open_page(urls_of(stack))
    party = Party(page, cli, api.game.MODE_ORIGINAL, 10)
    party.run("match", "update", "--deck", "web-bare")
    party.join("Ann")
    party.tv.press("Start")
    party.tv.find("h1", "Ann is listening")
    phone = page(PHONE, party.tv.scan("song-without-link"))
    phone.find("a", "I am not guessing")
    phone.picture("song-page")
    assert "Band" not in phone.driver.current_url + phone.driver.page_source
