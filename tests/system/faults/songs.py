"""A deck of invented songs, in which a link tells the test which song is in play."""

from harness.api import bearer, deck
from harness.programs import ADMIN_TOKEN
from harness.service import Service

DECK = "invented"


def title(number: int) -> str:
    return f"Ballad {number:03} of the Quagga"


def artist(number: int) -> str:
    return f"Zither Trio {number:03}"


def year(number: int) -> int:
    return 1900 + number


def number_of(link: str) -> int:
    return int(link.rpartition("/")[2])


def import_deck(service: Service, numbers: range, tag: str = "",
                credential: str = ADMIN_TOKEN, name: str = DECK) -> None:
    rows = "".join(f"{title(n)},{artist(n)},{year(n)},https://open.spotify.com/track/{n:022},"
                   f"{tag},\n" for n in numbers)
    # The empty column says that no year is in doubt, however unlikely it is.
    file = f"title,artist,year,link,tags,year_doubt\n{rows}".encode()
    request = deck.ImportDeckRequest(deck=name, replace=True, file=file)
    imported = service.stub.ImportDeck(request, metadata=bearer(credential), timeout=60)
    assert imported.deck.song_count == len(numbers)
