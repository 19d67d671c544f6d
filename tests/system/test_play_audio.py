"""What `yearworm play` hands to a browser and to an audio player, which are stand-ins here."""

import pytest

from harness.programs import is_running
from mock_music_services import MockMusicServices
from music_files import make_folder, needs_taglib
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
        terminal.see("o open")
        terminal.press(f"o{ENTER}", then="No browser could open the link")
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
        terminal.wait_until(record.exists)
        process, *_, url = record.read_text().split()
        assert url.startswith(previews) and is_running(int(process))
        terminal.place(0)
        terminal.reveal(then="wins the card")
        assert not is_running(int(process))
        assert b"TAGS" not in terminal.output


@pytest.mark.parametrize("has_player, why", [(False, "install mpv"), (True, "has no preview")])
def test_t6_quick_fire_warns_before_the_clock_and_says_why_it_is_silent(cli, tmp_path, has_player,
                                                                        why):
    if has_player:
        fake_program(tmp_path, "mpv")
    with Terminal(cli, "Ann", "--mode", "quick-fire", columns=140,
                  env={"PATH": str(tmp_path)}) as terminal:
        terminal.see("phone ready to scan")
        terminal.press(ENTER, then=f"No sound: .*{why}")


def test_t6_the_opening_questions_allow_time_to_scan_where_nothing_can_play(cli, tmp_path):
    with Terminal(cli, "--mode", "quick-fire", "--target", 3,
                  env={"PATH": str(tmp_path)}) as terminal:
        terminal.see("Player 1")
        terminal.press(f"Ann{ENTER * 4}", then="You get 45 seconds")


@needs_taglib
def test_a_clip_plays_by_itself_in_any_mode_until_its_card_is_turned(cli, tmp_path):
    cli.run("deck", "import", make_folder(tmp_path / "music", 3), "--name", "terminal-clips")
    record = fake_program(tmp_path, "ffplay", "exec /bin/sleep 60")
    with Terminal(cli, "Ann", "--deck", "terminal-clips", env={"PATH": str(tmp_path)}) as terminal:
        terminal.see("Listen, then choose a slot")
        terminal.wait_until(record.exists)
        process, *_, url = record.read_text().split()
        assert url == terminal.scan() + "/audio"
        terminal.place(0)
        terminal.reveal()
        assert not is_running(int(process))
