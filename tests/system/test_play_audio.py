"""What `yearworm play` hands to a browser and to an audio player, which are stand-ins here."""

import pytest

from harness.programs import is_running, wait_until
from mock_music_services import MockMusicServices
from play_terminal import ENTER, Terminal


def fake_program(folder, name, body=""):
    """A program that records its process id and arguments, in the file that is returned."""
    record = folder / f"{name}.record"
    (folder / name).write_text(f'#!/bin/sh\necho $$ "$@" > "{record}.new"\n'
                               f'/bin/mv "{record}.new" "{record}"\n{body}\n')
    (folder / name).chmod(0o755)
    return record


def test_one_key_opens_the_link(cli, tmp_path):
    record = fake_program(tmp_path, "xdg-open", "exit 3")
    with Terminal(cli, "Ann", env={"PATH": str(tmp_path), "BROWSER": None}) as terminal:
        terminal.see("o open link")
        terminal.press("o", then="No browser could open the link")
        assert record.read_text().split()[1:] == [terminal.scan()]


@pytest.mark.parametrize("player", ["mpv", "ffplay"])
def test_quick_fire_plays_the_preview_without_its_tags(cleanup, start_stack, new_cli, tmp_path,
                                                       player):
    music = cleanup.enter_context(MockMusicServices())
    previews = tuple(music.preview_url(music.add_song(title, "Band", 1980))
                     for title in ("Alpha", "Omega"))
    cli = new_cli(start_stack(env=music.env()).client_env)
    cli.run("deck", "import", "-", "--name", "two",
            stdin="title,artist,year\nAlpha,Band,1980\nOmega,Band,1980\n")
    record = fake_program(tmp_path, player, "echo TAGS; echo TAGS >&2; echo TAGS >/dev/tty\n"
                                            "exec /bin/sleep 60")
    with Terminal(cli, "Ann", "--mode", "quick-fire", "--deck", "two",
                  env={"PATH": str(tmp_path)}) as terminal:
        terminal.see("Ann, ready")
        assert not record.exists()
        terminal.press(ENTER, then="s to place")
        wait_until(record.exists)
        process, *_, url = record.read_text().split()
        assert url.startswith(previews) and is_running(int(process))
        terminal.press(f"0{ENTER}{ENTER}", then="wins the card")
        assert not is_running(int(process))
        assert b"TAGS" not in terminal.output


def test_quick_fire_needs_no_player_and_shows_its_time_out(cli, tmp_path):
    with Terminal(cli, "Ann", "--mode", "quick-fire", "--preview-seconds", 1,
                  env={"PATH": str(tmp_path)}) as terminal:
        terminal.see("Ann, ready")
        terminal.press(ENTER, then="Time is up")
        terminal.press(ENTER, then="did not place it in time")
