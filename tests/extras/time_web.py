"""Times the web app's drawing. Its name keeps it out of CI; docs/performance.md has the command."""

import time

import pytest

from harness import api
from web_party import *  # noqa: F401,F403
from web_party import Party

SECONDS = 10


def busy_ms(page):
    """All that the page's main thread has done: script, style, layout and paint."""
    metrics = page.command("Performance.getMetrics")["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")


@pytest.mark.parametrize("slowdown", [1, 6])
def test_a_tv_with_20_players_of_ten_cards(page, slowdown):
    party = Party(page, target=11)
    party.run("match", "update", "--turn-seconds", 600)
    tv, token = party.tv, party.seat(*(f"Player {n}" for n in range(20)))
    # Without sound, the clock is left alone, and nothing spins.
    tv.press("More")
    tv.press("Don’t play the songs here")
    tv.press("Start")
    tv.find(".rows")
    years = {payload: song["year"] for payload, song in party.songs.items()}
    api.win_cards(party.stub, party.match_id, token, years, 10)
    tv.find("button:not([aria-disabled=true])", "More")
    tv.command("Emulation.setCPUThrottlingRate", rate=slowdown)
    tv.command("Performance.enable")
    time.sleep(2)
    start = busy_ms(tv)
    time.sleep(SECONDS)
    ticking = busy_ms(tv)
    for slot in range(SECONDS):
        party.move(token, place={"slot": slot})
        time.sleep(1)
    print(f"\n{slowdown} times slower: a second of countdown {(ticking - start) / SECONDS:.1f} ms, "
          f"with a move {(busy_ms(tv) - ticking) / SECONDS:.1f} ms")
    assert int(tv.text(".countdown b")) < 600
