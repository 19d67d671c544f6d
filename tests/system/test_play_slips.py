"""What goes wrong at a real table, in a pseudo-terminal: stray keys, lost terminals, typos."""

import re

import pytest

from harness import api
from pack_mirror import PackMirror, song as pack_song
from play_fixtures import *  # noqa: F401,F403
from play_fixtures import heard_year, import_deck, slot_for
from play_terminal import DOWN, ENTER, ESCAPE


def view_of(cli):
    [newest, *_] = cli.lines("match", "list", "--saved")
    return cli.json("match", "show", newest["match_id"])["match"]


def untouched(cli, tokens):
    view = view_of(cli)
    return (view["turn"]["draw"] == 1 and "result" not in view["turn"] and not view["finished"]
            and {player["tokens"] for player in view["players"]} == {tokens})


@pytest.mark.parametrize("placed", [False, True])
def test_t1_typing_every_title_of_the_deck_spends_no_token_and_turns_no_card(play, cli, songs,
                                                                             placed):
    terminal = play("Ann", "Bo", "--starting-tokens", 5)
    terminal.see("Ann, when")
    if placed:
        terminal.place(0)
    for song in songs.values():
        # Once with Enter, and once abandoned. Ctrl-L parts an Escape from the next letter.
        terminal.press(f"{song['title'].lower()}{ENTER}{ESCAPE}[A{ESCAPE}{ESCAPE}[Z")
    terminal.press(f"Last{ENTER}Band{ENTER}", then="Ann names the song")
    assert terminal.process.poll() is None and untouched(cli, tokens=5)


def test_t1_a_title_that_is_typed_without_g_becomes_the_guess(play):
    terminal = play("Ann", "Bo", "--starting-tokens", 5)
    terminal.see("Ann, when")
    terminal.place(0)
    for title in ("sweet dreams", "billie jean", "mr brightside", "que sera", "7 rings", "1999"):
        terminal.press(title, then=f"Title +{title}")
        terminal.press(ESCAPE, then="r reveal")


def test_t1_t7_an_override_asks_who_makes_it_and_enter_alone_accepts_nothing(play, cli):
    terminal = play("Ann", "Bo", "Cy")
    terminal.see("Ann, when")
    terminal.place(0)
    terminal.press(f"Wrong{ENTER}Wrong{ENTER}", then="guess is in")
    terminal.reveal()
    terminal.press("a", then=r"Who accepts Ann's guess(.*\n)+.*Nobody(.*\n)+.*Bo(.*\n)+.*Cy")
    terminal.press(ENTER, then="a accept the guess")
    assert not view_of(cli)["turn"]["result"]["placement"]["overridden"]
    terminal.press(f"a3{ENTER}", then="The guess is accepted")
    assert "Cy accepts Ann's answer" in cli.run("match", "history", view_of(cli)["match_id"]).stdout


def test_t2_enter_never_turns_the_card(play, cli):
    terminal = play("Ann", "Bo", "--mode", "quick-fire", "--preview-seconds", 3)
    terminal.see("Ann, ready")
    terminal.press(ENTER, then="Time is up")
    terminal.press(ENTER * 3, then="To turn the card over, press r")
    assert untouched(cli, tokens=3)
    terminal.reveal(then="did not place it in time")
    terminal.go_on(then="Bo, ready")
    terminal.go_on(then="s to place")
    terminal.press(f"0{ENTER * 5}", then="To turn the card over, press r")
    assert "result" not in view_of(cli)["turn"]


def test_t3_resume_returns_to_the_seat_whose_terminal_was_killed(play):
    ann = play("Ann", "--online")
    code = ann.see(r"Join code +(\w{4}-\w{4})")[1]
    bo, cy = (play(name, "--join", code) for name in ("Bo", "Cy"))
    ann.see("3 players")
    play("--join", code, "--watch").see("watching")
    assert cy.quit() == 0
    ann.process.kill()
    ann.process.wait()
    play("--resume").see("Ann here")
    play("--resume").see("Cy here")
    assert bo.quit() == 0
    play("bo", "--join", code).see("Bo here")


def test_t3_resume_asks_when_several_terminals_were_killed(play):
    ann = play("Ann", "--online")
    bo = play("Bo", "--join", ann.see(r"Join code +(\w{4}-\w{4})")[1])
    bo.see("Bo here")
    for terminal in (ann, bo):
        terminal.process.kill()
        terminal.process.wait()
    again = play("--resume")
    again.see("Whose is this one")
    again.press(f"ann{ENTER}", then="Ann here")


def test_t4_t9_ten_cards_keep_their_titles_and_the_last_round_stays_in_view(play, cli, decades):
    terminal = play("Ann", "Bo", "--deck", decades)
    for cards in range(1, 10):
        terminal.see("Ann, when")
        years = [card["year"] for card in view_of(cli)["players"][0]["timeline"]]
        assert len(re.findall("Melody of", terminal.text)) >= cards
        assert re.findall(r"[│┃] (\d{4}) ", terminal.text) == list(map(str, years))
        if cards == 9:
            terminal.resize(12, 40)
            terminal.see("(?s)" + ".*".join(map(str, years)))
            terminal.resize(24, 80)
        year = heard_year(terminal)
        terminal.place(slot_for(terminal, year))
        terminal.reveal()
        terminal.go_on(
            then=rf'Last turn: Ann won "Melody of {year}" by Orchestra {year} \({year}\)')
        assert ("LAST ROUND" in terminal.text) == (cards == 9)
        terminal.confirm("mp")
    terminal.see("Ann wins the match")
    terminal.see(" +".join(str(card["year"]) for card in view_of(cli)["players"][0]["timeline"]))


def test_t5_after_quitting_the_history_is_one_short_command_away(play, new_cli):
    user = new_cli()
    terminal = play("Ann", user=user)
    terminal.see("Ann, when", timeout=90)
    terminal.place(1)
    assert terminal.quit(f"q{ENTER}") == 0
    start = terminal.see(r"yearworm match history (\w{4})")[1]
    assert start in user.run("match", "list").stdout
    assert "Ann places the card in slot 1" in user.run("match", "history", start).stdout


def test_t7_the_active_players_answer_is_hidden_from_a_rival_at_the_same_screen(play):
    terminal = play("Ann", "Bo", "--mode", "pro")
    terminal.see("Ann, when")
    terminal.press(f"Zanzibar{ENTER}Quartet", then=r"Artist +\*{7}")
    terminal.press(ENTER, then="Ann names the song")
    assert b"anzibar" not in terminal.output and b"uartet" not in terminal.output


@pytest.mark.parametrize("flags, words", [
    (("--deck", "biultin"), "Try .*builtin"), (("--deck", "yacht-rock"), "deck install yacht-rock"),
    (("--tag", "kids"), "try .*family-friendly"), (("--years", "1900-1910"), "Widen --years"),
    (("--years", "eighties"), "80s")])
def test_t8_a_refusal_of_the_songs_names_the_next_step(play, flags, words):
    terminal = play("Ann", *flags, columns=400)
    assert terminal.quit("") in (1, 2)
    terminal.see(words)


@pytest.mark.parametrize("years", ["80s", "1980-89", "1980s", "80's", "1980 to 1989"])
def test_t8_years_and_modes_are_read_as_people_write_them(play, cli, years):
    play("Ann", "--years", years, "--mode", "quickfire").see("Quick Fire")
    settings = view_of(cli)["settings"]
    assert (settings["min_year"], settings["max_year"]) == (1980, 1989)


def test_t8_six_players_on_fifty_songs_are_warned(play, cli):
    import_deck(cli, "fifty", [f"Song {n},Band {n},{1960 + n}," for n in range(50)])
    play(*"ABCDEF", "--deck", "fifty", columns=160).see("Only 44 songs to play")


def test_t9_the_opening_questions_offer_decks_packs_and_decades(play, cli, decades, tmp_path):
    with PackMirror(tmp_path) as mirror:
        mirror.add("asked-for.json", [pack_song(f"Tune {n}", 1970 + n) for n in range(30)])
        terminal = play("--mode", "chill", "--target", 3, "--first", "Ann", rows=100,
                        env=mirror.env)
        terminal.see("Player 1")
        terminal.press(f"Ann, hard bot{ENTER * 2}", then="Which songs")
        terminal.see(r"builtin 323")
        terminal.press(f"packs{ENTER}", then="asked-for 30")
        terminal.press(f"nothing{ENTER}", then="not on offer")
        terminal.press(f"decades, asked-for{ENTER}", then="1980s 20 songs")
        terminal.press(f"80s{ENTER}", then="17 songs left")
    terminal.see(r"Hard Disco \(bot\)")


def test_t9_a_buy_says_that_the_guess_is_dropped_and_the_host_can_take_it_back(play):
    terminal = play("Ann", "Bo", "--mode", "chill")
    terminal.see("Ann, when")
    terminal.press(f"Waterloo{ENTER * 2}", then="Ann names the song")
    terminal.press("b", then=r"Your guess will\s.*\n.*not count|will not")
    terminal.press(DOWN + ENTER, then="Ann buys the card")
    terminal.go_on(then="Bo, when")
    terminal.confirm("mu", then="Ann, when")
    terminal.see("Ann 1/10 ●●● ")


def test_team_mates_share_a_seat_and_see_whose_connection_has_gone(play, new_cli, stack):
    ann = play("Ann", "--online", "--team", "Owls")
    code = ann.see(r"Join code +(\w{4}-\w{4})")[1]
    bo = play("Bo", "--join", code, "--team", "owls", user=new_cli(stack.client_env))
    cy = play("Cy", "--join", code, user=new_cli(stack.client_env))
    ann.see(r"Owls \(Ann, Bo\)")
    ann.see("2 players")
    ann.press(ENTER)
    bo.see("Owls, when")
    cy.see("Owls is listening")
    cy.process.kill()
    ann.see("Cy 1/10 ●● away")
    bo.place(0)
    ann.reveal()
    ann.go_on(then="Their connection has gone")
    ann.confirm("mp", then="Owls, when")


def test_co_op_is_lost_with_the_last_token(play, decades):
    terminal = play("Ann", "Bo", "--mode", "coop", "--starting-tokens", 1, "--deck", decades)
    terminal.see("Everyone, when")
    terminal.place(1 - slot_for(terminal, heard_year(terminal)))
    terminal.reveal(then="The lost card costs a token")
    terminal.go_on(then="The songs win this time")


@pytest.mark.parametrize("players", [2, 10, 20])
def test_t4_everyone_is_on_the_screen_with_long_names_and_ten_cards(play, stack, cli, players):
    names = [f"{letter}aximiliane Wolkenstein-Rodenberg"[:32] for letter in "ABCDEFGHIJKLMNOPQRST"]
    lobby = cli.json("match", "create", "--players", ",".join(names[:players]), "--target", 11)
    match_id, token = lobby["match_id"], lobby["access_token"]
    cli.run("match", "start", match_id)
    years = {song["qr_payload"]: song["year"] for song in cli.lines("deck", "export", "builtin")}
    view = api.win_cards(stack.game.stub, match_id, token, years, 10)
    terminal = play("--resume")

    def shows_everyone():
        for rows, columns in ((50, 160), (24, 80)):
            terminal.resize(rows, columns)
            terminal.see("(?s)^" + "".join(f"(?=.*{name[:6]})" for name in names[:players]))

    terminal.see("when")
    shows_everyone()
    terminal.see("(?s)" + ".*".join(str(card.year) for card in view.players[0].timeline))
    cli.run("move", match_id, "finish")
    terminal.see("finished early")
    shows_everyone()
