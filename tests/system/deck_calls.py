"""Calls to the deck service, and made-up songs, for its tests."""

import grpc

from harness.api import bearer, deck, reason_of
from harness.programs import ADMIN_TOKEN, SERVICE_TOKEN

QUIZ, BOT = "the-secret-key-of-quiz", "the-secret-key-of-bot"
QUIZ_PUBLIC = "the-public-key-of-quiz"
APPS = {"YEARWORM_APP_KEYS": f"quiz:{QUIZ},bot:{BOT}:60:10",
        "YEARWORM_PUBLIC_APP_KEYS": f"quiz:{QUIZ_PUBLIC}"}


def call(service, method, token=ADMIN_TOKEN, **fields):
    request = getattr(deck, f"{method}Request")(**fields)
    return getattr(service.stub, method)(request, metadata=bearer(token), timeout=60)


def refusal(service, method, token=ADMIN_TOKEN, **fields):
    """The reason, the code and the sentence, or three times None."""
    try:
        call(service, method, token, **fields)
    except grpc.RpcError as error:
        return reason_of(error), error.code(), error.details()
    return None, None, None


def playlist(numbers):
    rows = (f"Song {n},Band {n},{1950 + n % 70},{'odd' if n % 2 else 'even'}\n" for n in numbers)
    return ("title,artist,year,tags\n" + "".join(rows)).encode()


def songs_of(service, name, token=ADMIN_TOKEN, **fields):
    return list(call(service, "ListSongs", token, deck=name, page_size=1000, **fields).songs)


def deal_all(service, **fields):
    songs = []
    while True:
        hand = call(service, "Deal", SERVICE_TOKEN, shuffle_key=b"key", offset=len(songs),
                    count=100, **fields)
        songs += hand.songs
        if len(hand.songs) < 100:
            assert hand.total == len(songs)
            return songs


def without_addresses(songs):
    """The address of a song's page is new in every deal."""
    for song in songs:
        song.ClearField("qr_payload")
    return songs


def numbers_of(songs):
    return sorted(int(song.title.split()[1]) for song in songs)
