"""A match at a party that is running. scripts/check-packages gives its line in PARTY."""

import json
import os

from browser import PHONE, TV, Page, start_chromium


def test_a_tv_and_two_phones_play_to_a_podium(tmp_path):
    with start_chromium() as driver:
        tv = Page(driver, TV, json.loads(os.environ["PARTY"])["host_url"], tmp_path)
        tv.fill("[name=target]", "2")
        tv.press("Open a lobby")
        link = tv.scan("lobby")
        phones = [Page(driver, PHONE, link, tmp_path) for _ in range(2)]
        for phone, name in zip(phones, ("Ann", "Bo")):
            phone.fill("[name=name]", name)
            phone.press("Join")
            tv.find(".guests", name)
        tv.press("Start")
        # No music service is in reach, so the room would scan the code.
        tv.press("We hear it")
        for phone, slot in zip(phones, ("or earlier", "or later")):
            phone.press(slot)
            phone.press("Lock it in")
        tv.press("Next")
        assert "2 cards" in tv.find(".podium .rank-1").text
