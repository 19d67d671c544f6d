"""An app's events through the Python SDK, and the guide's quiz company."""

import asyncio
import re
import time

import pytest

import python_sdk
from deck_calls import playlist
from harness.apps import AppMatch, call, new_app
from harness.programs import ADMIN_TOKEN, wait_until
from harness.receiver import Receiver
from manual import code_blocks, run_script
from python_sdk import asynchronous

PAGE = "guide/quiz-company.md"


def test_the_guides_company_signs_a_pub_up_runs_a_night_and_bills_for_it(start_stack, spawn,
                                                                         new_cli, tmp_path):
    stack, folder = start_stack(), tmp_path / "company"
    folder.mkdir()
    [program] = code_blocks(PAGE, "The program", "python")
    (folder / "company.py").write_text(program.replace("http://127.0.0.1:7412", stack.game.http_url)
                                       .replace("http://127.0.0.1:7422", stack.deck.http_url))
    (folder / "playlist.csv").write_bytes(playlist(range(40)))
    sign_up, night, afterwards = code_blocks(PAGE, "A pub's first month")
    env = {"ADMIN_TOKEN": ADMIN_TOKEN, "PATH": f"{python_sdk.python().parent}:/usr/bin:/bin"}
    report, env["key"] = run_script(sign_up + "echo $key", folder, env).splitlines()
    assert report == "40 songs, 0 rows skipped"

    quiz = spawn("bash", "-c", night, env=env, cwd=folder)
    code = wait_until(lambda: re.search(r"Join with (\S+)\n", quiz.output()))[1]
    new_cli(stack.client_env).run("play", "--join", code, "--bots", 3)
    assert quiz.wait(60) == 0
    bill = "The Crown: 3 players, EUR 1.50\n"
    assert re.fullmatch(rf"1\. .* cards\n(\d\. .* cards\n){{2}}{bill}",
                        run_script(afterwards, folder, env))
    assert run_script(afterwards, folder, env) == bill
    assert {file.name for file in folder.iterdir()} == {
        "company.py", "playlist.csv", "crown.cursor"}


@asynchronous
async def test_the_python_sdk_follows_a_feed_through_a_kill_and_verifies_a_webhook(
        start_stack, cleanup, monkeypatch):
    sdk, stack, receiver = python_sdk.load(), start_stack(), cleanup.enter_context(Receiver())
    app, key, _ = new_app(stack.game)
    secret = call(stack.game, "SetWebhook", ADMIN_TOKEN, app=app, url=receiver.url).signing_secret
    match = AppMatch(stack.game, key, player_names=["Zoë"]).start()
    async with sdk.Yearworm(stack.game.http_url, app_key=key) as client:
        events = client.events()
        assert (await anext(events)).kind == "match.started"
        waiting = asyncio.ensure_future(anext(events))
        await asyncio.sleep(0.3)
        stack.game.kill()
        stack.game.start()
        wait_until(stack.game.is_serving)
        match.move(finish={})
        ended = await waiting
        await events.aclose()

    sent = wait_until(lambda: [each for each in receiver.tries if b"ended" in each.body])[0]
    assert sdk.verify_webhook(secret, sent.headers, sent.body) == ended
    for headers, body in ((sent.headers, sent.body + b" "), ({}, sent.body),
                          ({**sent.headers, "webhook-id": "1-0"}, sent.body),
                          ({**sent.headers, "webhook-signature": "v1,é"}, sent.body)):
        with pytest.raises(sdk.BadDelivery):
            sdk.verify_webhook(secret, headers, body)
    later = time.time() + 400
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(sdk.BadDelivery):
        sdk.verify_webhook(secret, sent.headers, sent.body)
