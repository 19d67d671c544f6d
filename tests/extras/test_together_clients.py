"""Together through both SDKs, and the guide's pub quiz."""

import re

import python_sdk
from harness.api import game
from harness.programs import wait_until
from manual import code_blocks
from python_sdk import asynchronous


def test_the_guides_pub_quiz_runs_by_itself_and_shows_the_standings(spawn, stack, cli):
    [program] = code_blocks("guide/pub-quiz.md", "The program", "python")
    assert len(program.splitlines()) <= 40
    program = program.replace("http://127.0.0.1:7412", stack.game.http_url)
    quiz = spawn(python_sdk.python(), "-c", program, "3", "2")
    code = wait_until(lambda: re.search(r"Join with (\S+)\.", quiz.output()))[1]
    cli.run("play", "--join", code, "--bots", 3)
    assert quiz.wait(60) == 0
    assert re.search(r"Song 2: https://.*Final standings:\n.* got it.\n1\. ", quiz.output(), re.S)


@asynchronous
async def test_the_python_sdk_plays_in_a_crowd_and_looks_on(stack):
    async with python_sdk.load().Yearworm(game=stack.game.http_url) as client:
        host = await client.create_match([f"P{n}" for n in range(20)],
                                         game.Settings(together=True, preview_seconds=0))
        guest = await client.join_match(host.view.join_code, "Bo")
        viewer = await client.open_as_viewer(await host.watch_code())
        await host.start()
        assert (await anext(guest.updates())).match.round == 1 and guest.my_seats == [20]
        await guest.move(game.Guess(title="Heroes"), seat=20)
        await guest.move(game.Guess(artist="Bowie"), guess_fields=[game.GUESS_FIELD_ARTIST])
        await guest.move(game.Move.Commit())
        assert guest.player(20).answer.guess == game.Guess(title="Heroes", artist="Bowie")
        assert len([each async for each in viewer.list_players()]) == 21
        assert (await anext(viewer.updates())).match.crowd.committed == 1
        assert await host.change_watch_code() == await host.watch_code()
