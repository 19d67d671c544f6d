"""The terminal game, played through a pseudo-terminal against the real services."""

import re
import signal
import termios
from urllib.parse import unquote

import pytest

from play_fixtures import *  # noqa: F401,F403
from play_fixtures import heard_year, import_deck, slot_for
from play_terminal import CTRL_C, DARK, DOWN, ENTER, ESCAPE, LIGHT


@pytest.mark.parametrize("mode", ["original", "chill", "pro", "quick-fire", "expert"])
def test_two_people_play_a_whole_match(play, songs, mode):
    terminal = play("Ann", "Bo", "--mode", mode, "--target", 3)
    for name, cards in [("Ann", 2), ("Bo", 2), ("Ann", 3), ("Bo", 3)]:
        if mode == "quick-fire":
            terminal.see(f"{name}, ready")
            terminal.go_on(then=r"\d+ s to place")
        terminal.see(f"{name}, when is this song from")
        song = songs[terminal.scan()]
        terminal.place(slot_for(terminal, song["year"]))
        if mode in ("pro", "expert") or name == "Ann":
            fields = [song["title"], song["artist"], *[song["year"]] * (mode == "expert")]
            terminal.press("g" + "".join(f"{field}{ENTER}" for field in fields), then="guess is in")
        terminal.reveal(then=f"{name} wins the card")
        terminal.see(f"That makes {cards} of 3")
        terminal.go_on()
    terminal.see("Ann and Bo share the win" if mode in ("pro", "expert") else "Ann wins the match")
    terminal.press("r", then="Bo, (ready|when is this song from)")


def test_it_asks_a_newcomer_for_names_mode_target_and_first_player(play):
    terminal = play(rows=40)
    terminal.see("Player 1")
    terminal.press("Ann\r", then="Player 2")
    terminal.press("ann\r", then="playing already")
    terminal.press("Zoë, bot\r\r", then="Which mode")
    terminal.press("chill\r", then="Target")
    terminal.press("1\r", then="a number from 2 to 50")
    terminal.press("4\r", then="Who goes first")
    terminal.press("2\r", then="Which songs")
    terminal.press("\r\r", then="Zoë, when is this song from")
    terminal.see("Chill · first to 4")
    terminal.see(r"Disco \(bot\) +1 card ●●●")


def test_two_terminals_and_a_spectator_play_online_with_a_challenge(play, new_cli, stack, decades):
    ann = play("Ann", "--online", "--target", 2, "--deck", decades,
               "--challenge-window-seconds", 60)
    code = ann.see(r"Join code +(\w{4}-\w{4})")[1]
    bo = play("--join", code, user=new_cli(stack.client_env))
    bo.see("Your name")
    bo.press("Bo\r", then="Waiting for the host")
    spectator = play("--join", code, "--watch", user=new_cli(stack.client_env))
    ann.see("2 players")
    ann.press(ENTER, then="Ann, when is this song from")
    right = slot_for(ann, heard_year(ann))
    ann.place(1 - right)
    ann.press("gHalf a tit")
    bo.see(r"\d+ s to challenge")
    bo.press(f"c{ENTER}", then="where does it really go")
    ann.see("Bo challenges")
    ann.press("le", then="Half a title")
    bo.press(f"{right}{ENTER}", then="Who is right")
    ann.press(ESCAPE)
    ann.reveal(then="")
    for terminal in (ann, bo, spectator):
        terminal.see("Bo steals the card")
    bo.go_on(then="Bo, when is this song from")
    bo.place(0)
    ann.see("Enter no challenge")
    ann.go_on()
    bo.reveal()
    bo.go_on()
    for terminal in (ann, bo, spectator):
        terminal.see("Bo wins the match")
    ann.press("r", then="Press Enter when everyone is in")
    bo.see("go to the rematch")
    bo.press("r", then="Waiting for the host")
    ann.press(ENTER)
    bo.see("Bo, when is this song from")


def test_a_shared_screen_asks_who_challenges_and_hides_a_pro_answer(play, decades):
    terminal = play("Ann", "Bo", "Cy", "--mode", "pro", "--deck", decades)
    terminal.see("Ann, when")
    year = heard_year(terminal)
    right = slot_for(terminal, year)
    terminal.place(1 - right)
    terminal.press("c", then="Who is challenging")
    terminal.press(DOWN + ENTER, then="Cy, where does it really go")
    terminal.press(f"{right}{ENTER}", then="Hidden until the reveal")
    terminal.press(f"Melodi of {year}{ENTER}Orchestra {year}", then=r"Artist +\*{14}")
    terminal.press(ENTER, then="Cy says here")
    assert b"Melodi" not in terminal.output
    terminal.reveal(then="So close! Press a to accept Cy's")
    terminal.press(f"a2{ENTER}", then="Cy steals the card")


def test_the_table_can_replace_correct_remove_leave_and_finish(play, decades):
    terminal = play("Ann", "Bo", "Cy", "Di", "--deck", decades)
    terminal.see("65 songs left")
    terminal.confirm("mr", then="64 songs left")
    terminal.see("Ann 1/10 ●● ")
    terminal.place(0)
    terminal.reveal()
    terminal.press(f"mc1900{ENTER}", then="★1900 ")
    terminal.press("mx4", then="Remove Di for good")
    terminal.confirm("", then=r"Cy 1/10 ●● +\n")
    terminal.confirm("ml3", then=r"Bo 1/10 ●● +\n")
    terminal.press("mf", then="Finish the match for everyone")
    terminal.press(ENTER, then="Ann wins the card")
    terminal.confirm("mf", then="Ann wins the match")
    assert terminal.quit("q") == 0
    terminal.see("1. Ann: 2 cards, 2 tokens")


def test_a_person_gets_time_to_challenge_a_bot_and_to_read_its_result(play, decades):
    terminal = play("Ann", "--bots", 1, "--first", "Disco (bot)", "--deck", decades)
    placed = int(terminal.see(r"\(bot\) chose slot (\d)")[1])
    terminal.see(r"1\d s to challenge")
    terminal.press(f"c{ENTER}{1 - placed}{ENTER}", then="Ann: (right|wrong) slot")
    terminal.see("s to the next turn")
    terminal.go_on(then="Ann, when is this song from")


def test_bots_alone_finish_a_match(play):
    play("--bots", 3, "--target", 3, "--bot-pace", 0).see("wins the match|share the win")


def test_resume_returns_to_the_same_turn_after_everything_stopped(play, new_cli):
    user = new_cli()
    first = play("Ann", "--bots", 1, "--starting-tokens", 0, user=user)
    first.see("Ann, when", timeout=90)
    link = first.scan()
    first.place(1)
    assert first.quit() == 0
    first.see("yearworm play --resume")
    user.run("match", "media", "00000000-0000-4000-8000-000000000000", "--token", "x", status=3)
    second = play("--resume", "--bot-pace", 0.1, user=user)
    second.see("Ann chose slot 1", timeout=90)
    assert second.scan() == link
    second.reveal()
    second.go_on(then=r"▶ Disco \(bot\)")
    second.see("Ann, when")


@pytest.mark.parametrize("theme", [DARK, LIGHT])
@pytest.mark.parametrize("no_color", [None, "1"])
def test_the_code_scans_on_any_theme(play, songs, theme, no_color):
    terminal = play("Ann", env={"NO_COLOR": no_color})
    terminal.see("Ann, when")
    if no_color:
        assert b"\x1b]11;?" in terminal.output
        shade = "ffff" if theme == LIGHT else "1111"
        terminal.press(f"\x1b]11;rgb:{shade}/{shade}/{shade}\x1b\\")
        assert not re.search(rb"\x1b\[[0-9;]*[34]8;", terminal.output)
    assert terminal.scan(theme) in songs


@pytest.mark.parametrize("title, whole", [("Short", True), ("Rather Long Words " * 4, True),
                                          ("とても長い歌の名前" * 4, False)],
                         ids=["short", "long", "too-long"])
def test_a_search_link_is_only_a_code_and_scans_however_long(play, start_stack, new_cli, title,
                                                             whole):
    cli = new_cli(start_stack(deck_flags=["--http-listen", ""]).client_env)
    import_deck(cli, "bare", [f"{title} {letter},Band {letter},1980," for letter in "AB"])
    links = [song["qr_payload"] for song in cli.lines("deck", "export", "bare")]
    terminal = play("Ann", "--deck", "bare", user=cli)
    terminal.see("v search")
    assert "o open" not in terminal.text
    terminal.confirm("v", then=r"\A(?![\s\S]*YEARWORM)")
    for theme in (DARK, LIGHT):
        scanned = terminal.scan(theme)
        assert scanned in links if whole else any(link.startswith(scanned) for link in links)
        assert title[:5] in unquote(scanned, errors="strict")
    terminal.resize(50, 140)
    terminal.see("Esc back")
    assert terminal.scan() in links
    assert b"spotify" not in terminal.output


def test_a_song_without_a_link_gets_a_code_that_does_not_name_it(play, cli):
    import_deck(cli, "unlinked-songs", [f"Melody {letter},Band {letter},1980," for letter in "AB"])
    terminal = play("Ann", "--deck", "unlinked-songs")
    terminal.see("Ann, when")
    assert re.fullmatch(r"http://[\d.:]+/clip/song/[\w-]{48}", terminal.scan())


def test_it_follows_the_size_of_the_window(play, songs):
    terminal = play("Ann")
    terminal.see("Ann, when")
    link = terminal.scan()
    terminal.resize(20, 56)
    terminal.see("No room for the QR code")
    terminal.see(re.escape(link))
    terminal.press("v", then="Esc back")
    assert terminal.scan() == link
    terminal.resize(40, 120)
    terminal.press(ESCAPE, then=r"songs left \n")
    assert terminal.scan() == link


def test_without_a_utf8_locale_it_writes_ascii_and_the_code_still_scans(play, songs):
    terminal = play("Zoë", rows=45, columns=120, env={"LC_ALL": "C"})
    terminal.see("Zoe, when")
    assert terminal.scan() in songs
    terminal.place(0)
    terminal.reveal()
    assert terminal.output.isascii()


@pytest.mark.parametrize("how", ["key", signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_restores_the_terminal_and_says_how_to_resume(play, how):
    terminal = play("Ann")
    terminal.see("Ann, when")
    assert terminal.screen.cursor.hidden and not terminal.tty.local_modes() & termios.ECHO
    if how != "key":
        terminal.process.send_signal(how)
    assert terminal.quit(CTRL_C if how == "key" else "") == 0
    modes = terminal.tty.local_modes()
    assert modes & termios.ECHO and modes & termios.ICANON and modes & termios.ISIG
    assert not terminal.screen.cursor.hidden
    assert b"yearworm play --resume" in terminal.output.split(b"\x1b[?1049l")[1]


def test_it_says_when_it_is_reconnecting_and_loses_no_move(play, new_cli, start_stack):
    stack = start_stack()
    terminal = play("Ann", user=new_cli(stack.client_env))
    terminal.see("Ann, when")
    stack.game.kill()
    terminal.see("Reconnecting")
    terminal.press(f"1{ENTER}")
    stack.game.start()
    terminal.see("Ann chose slot 1")
    terminal.see("YEARWORM")
