"""A group's memory of songs (rule A12), and its standings."""

import collections
import concurrent.futures
import random

from faults import songs
from harness.api import bearer, deck, game, refused
from harness.apps import BOT_KEY, PUBLIC_KEY, RIVAL_KEY, AppMatch, call, unique
from harness.programs import ADMIN_TOKEN

SIX = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


def evening(match, cards):
    """The titles that a match shows, when it is ended after that many."""
    match.start()
    for _ in range(cards - len(match.view.players) - 1):
        match.move(replace={})
    return [card.title for card in match.move(finish={}).cards_shown()]


def test_six_players_on_the_builtin_deck_hear_no_song_twice_until_all_have_been_heard(stack):
    secret = unique()
    size = stack.deck.stub.GetDeck(deck.GetDeckRequest(deck="builtin")).deck.song_count
    heard = []
    while len(heard) < 2 * size:
        match = AppMatch(stack.game, None, player_names=SIX, group=secret)
        heard += evening(match, 66) + evening(match.rematch(), 20)
    assert len(set(heard[:size])) == size
    # Then they come round again, the older ones first, and in another order.
    assert set(heard[size:][:20]) <= set(heard[:size * 3 // 4])
    assert heard[size:][:20] != heard[:20]


def test_the_memory_holds_across_decks_filters_edits_and_unfinished_matches(start_stack):
    stack, secret = start_stack(replicas=2), unique()
    admin = {"metadata": bearer(ADMIN_TOKEN)}

    def new_match(replica=0, **settings):
        return AppMatch(stack.games[replica], None, group=secret,
                        settings={"decks": [songs.DECK], **settings})

    songs.import_deck(stack.deck, range(20))
    early = evening(new_match(max_year=songs.year(9)), 6)
    left_open = new_match(1).start()
    in_play = songs.title(songs.number_of(left_open.view.turn.qr_payload))
    heard = early + [card.title for card in left_open.cards_shown()] + [in_play]

    # A title is corrected, and the other songs come from another deck, with other years.
    [song] = stack.deck.stub.ListSongs(deck.ListSongsRequest(deck=songs.DECK, query=heard[0]),
                                       **admin).songs
    heard[0] = "A Wholly Different Name"
    stack.deck.stub.UpdateSong(deck.UpdateSongRequest(
        deck=songs.DECK, song={"song_id": song.song_id, "title": heard[0]}), **admin)
    rows = "".join(f"{songs.title(n)} - Remastered,{songs.artist(n)},{songs.year(n) - 1},\n"
                   for n in range(25) if songs.title(n) != song.title)
    stack.deck.stub.ImportDeck(deck.ImportDeckRequest(
        deck="other", file=f"title,artist,year,year_doubt\n{rows}".encode()), **admin)

    titles = [title.removesuffix(" - Remastered")
              for title in evening(new_match(decks=["other", songs.DECK]), 25)]
    assert len(set(titles)) == 25 and set(titles[-len(heard):]) == set(heard)


def test_a_seed_ignores_the_memory_and_a_reset_clears_it(apps_stack):
    replica, group = apps_stack.game, unique()
    narrow = {"min_year": 1980, "max_year": 1982}

    def titles(key=BOT_KEY, cards=5, **settings):
        return evening(AppMatch(replica, key, group=group, settings={**narrow, **settings}), cards)

    size = AppMatch(replica, BOT_KEY, settings=narrow).start().view.cards_left + 3
    assert size >= 12
    seeded = titles(seed=7)
    assert titles(seed=7) == seeded

    def deals_those_last(key=BOT_KEY):
        return not set(titles(key, size - 5)) & set(seeded)

    # A group of the same name in another app, or of the same secret, is another group.
    assert not all(deals_those_last(key) for key in (RIVAL_KEY, PUBLIC_KEY))
    call(replica, "ResetGroup", RIVAL_KEY, group=group, heard_songs=True)
    call(replica, "ResetGroup", BOT_KEY, group=group, standings=True)
    assert deals_those_last()

    # By chance they may come last once.
    outcomes = []
    for group in (unique(), unique(), unique()):
        titles(seed=7)
        call(replica, "ResetGroup", BOT_KEY, group=group, heard_songs=True)
        outcomes.append(deals_those_last())
    assert not all(outcomes)


def test_a_revealed_card_has_its_link_and_the_decks_key(stack):
    match = AppMatch(stack.game, None).start()
    link = match.view.turn.qr_payload
    card = match.move(place={"slot": 0}).move(reveal={}).view.turn.result.card
    listed = stack.deck.stub.ListSongs(deck.ListSongsRequest(deck="builtin", page_size=1000),
                                       metadata=bearer(ADMIN_TOKEN)).songs
    by_key = {song.song_key: song for song in listed}
    assert len(by_key) == len(listed) and card.link == link
    timelines = [each for player in match.move(finish={}).view.players for each in player.timeline]
    for each in [card, *timelines]:
        assert (by_key[each.song_key].title, by_key[each.song_key].qr_payload) == (each.title,
                                                                                   each.link)


def play_at_random(match, chance):
    """Returns what the results add up to for each player, by name."""
    totals = collections.defaultdict(collections.Counter)
    match.start()
    while not match.view.finished:
        seat = match.view.active_seat
        player, other = match.view.players[seat], match.view.players[1 - seat]
        slot = chance.randint(0, 1)
        match.move(place={"slot": slot})
        if guesses := chance.random() < 0.5:
            match.move(guess={"title": "No Such Song"})
        if challenges := other.tokens > 0 and chance.random() < 0.5:
            match.move(challenge={"slot": 1 - slot})
        result = match.move(reveal={}).view.turn.result
        if overridden := guesses and chance.random() < 0.5:
            match.move(override={})
        totals[player.name].update(placements=1, right_placements=result.placement.slot_right,
                                   guesses=guesses, right_guesses=overridden)
        totals[other.name].update(challenges=challenges,
                                  challenges_won=result.fate == game.CARD_FATE_STOLEN)
        match.move(next={})
    for player in match.view.players:
        totals[player.name].update(matches=1, wins=player.rank == 1)
    return totals


def test_standings_add_up_matches_that_end_at_once_on_two_replicas(apps_stack):
    group, ann = unique(), unique()

    def play(number):
        # Ann is known by her id whatever her name, and Bo by his name whatever its case.
        names = [f"Ann {number}", "BO" if number % 2 else "Bo"]
        match = AppMatch(apps_stack.games[number % 2], BOT_KEY, group=group, player_names=names,
                         person_ids=[ann, ""], settings={"target": 3})
        totals = play_at_random(match, random.Random(number))
        return totals[names[0]], totals[names[1]]

    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        anns, bos = (sum(each, collections.Counter())
                     for each in zip(*threads.map(play, range(16))))
    replica = apps_stack.game
    AppMatch(replica, BOT_KEY, group=group).move(finish={})  # Never started.
    AppMatch(replica, BOT_KEY, group=group).start()  # Never ended.

    first = call(replica, "ListStandings", BOT_KEY, group=group, page_size=1)
    second = call(replica, "ListStandings", BOT_KEY, group=group, page_size=1,
                  page_token=first.next_page_token)
    standings = [*first.standings, *second.standings]
    assert not second.next_page_token and standings[0].wins >= standings[1].wins
    assert {each.person_id: each for each in standings} == {
        each.person_id: game.Standing(name=each.name, person_id=each.person_id, group=group,
                                      **(anns if each.person_id else bos)) for each in standings}
    assert not call(replica, "ListStandings", RIVAL_KEY, group=group).standings
    assert not call(replica, "ListStandings", RIVAL_KEY, person_id=ann).standings

    AppMatch(replica, BOT_KEY, person_ids=[ann, ""]).start().reveal().move(finish={})
    hers = call(replica, "ListStandings", BOT_KEY, person_id=ann).standings
    assert {each.group: each.matches for each in hers} == {group: 16, "": 1}
    call(replica, "ResetGroup", BOT_KEY, group=group, standings=True)
    assert not call(replica, "ListStandings", BOT_KEY, group=group).standings


def test_without_a_secret_key_a_group_is_a_secret_that_no_view_or_table_has(apps_stack):
    replica, secret = apps_stack.game, unique()
    with refused("BAD_GROUP"):
        AppMatch(replica, PUBLIC_KEY, group="pub")
    match = AppMatch(replica, PUBLIC_KEY, group=secret).start().reveal().move(finish={})
    [summary] = call(replica, "FindMatches", PUBLIC_KEY, group=secret).matches
    assert (summary.match_id, summary.app, summary.group) == (match.id, "", "")
    assert len(call(replica, "ListStandings", PUBLIC_KEY, group=secret).standings) == 2
    assert not call(replica, "FindMatches", PUBLIC_KEY, group=unique()).matches
    assert not apps_stack.query(
        "SELECT FROM game.log JOIN game.matches USING (match_id) WHERE match_id = %s "
        "AND (position(%s::bytea IN outcome) > 0 OR group_name <> '')", [match.id, secret])

    # Knowing the name of an app's group opens nothing.
    name = unique()
    AppMatch(replica, BOT_KEY, group=name)
    assert not call(replica, "FindMatches", PUBLIC_KEY, group=name).matches
    with refused("BAD_APP_KEY"):
        call(replica, "FindMatches", "a-mistyped-secret-key", group=name)
