"""Two apps' keys, and a short way to call the game service with any credential."""

import uuid
from typing import Any, Optional

from harness.api import bearer, game
from harness.programs import ADMIN_TOKEN
from harness.service import Service

BOT_KEY = "secret-key-of-the-bot"
RIVAL_KEY = "secret-key-of-the-rival"
PUBLIC_KEY = "public-key-of-the-bot"
APP_KEYS = {"YEARWORM_APP_KEYS": f"bot:{BOT_KEY},rival:{RIVAL_KEY}",
            "YEARWORM_PUBLIC_APP_KEYS": f"bot:{PUBLIC_KEY}"}
# Has rows until the deck service has all figures and reports.
WAITING_NOTES = "SELECT 1 FROM game.recent_notes UNION ALL SELECT 1 FROM game.deck_notes"


def unique() -> str:
    """A group's name or secret, or a person's id, that no other test has."""
    return str(uuid.uuid4())


def call(replica: Service, method: str, credential: Optional[str] = None, **fields: Any) -> Any:
    """One call of GameService or AdminService, without a retry. A stream comes back open."""
    stub = replica.stub if hasattr(replica.stub, method) else game.AdminServiceStub(replica.channel)
    return getattr(stub, method)(getattr(game, f"{method}Request")(**fields),
                                 metadata=bearer(credential), timeout=60)


class AppMatch:
    """A match at one screen, which its creator's credential plays. `view` is the latest."""

    def __init__(self, replica: Service, key: Optional[str], **request: Any) -> None:
        self.replica = replica
        created = call(replica, "CreateMatch", key, **{"player_names": ["Ann", "Bo"], **request})
        self.id, self.code, self.token = created.match_id, created.join_code, created.access_token
        self.view = created.match

    def do(self, method: str, credential: Optional[str] = None, **fields: Any) -> "AppMatch":
        self.view = call(self.replica, method, credential or self.token, match_id=self.id,
                         **fields).match
        return self

    def start(self) -> "AppMatch":
        return self.do("StartMatch")

    def move(self, credential: Optional[str] = None, **move: Any) -> "AppMatch":
        return self.do("SubmitMove", credential, move=move)

    def reveal(self) -> "AppMatch":
        """Places the card anywhere and turns it, which makes the match count in the standings."""
        return self.move(place={"slot": 0}).move(reveal={})

    def rematch(self) -> "AppMatch":
        """Goes on with the rematch."""
        self.do("CreateRematch")
        self.id, self.code = self.view.match_id, self.view.join_code
        return self

    def events(self) -> list[Any]:
        page = call(self.replica, "ListUpdates", self.token, match_id=self.id, page_size=500)
        assert not page.next_page_token
        return [event for update in page.updates for event in update.events]

    def cards_shown(self) -> list[Any]:
        """Each card that was dealt face up, turned or thrown out, in order."""
        cards = (each for event in self.events() for each in (
            event.starter_dealt.card, event.card_revealed.result.card, event.card_discarded.card))
        return [card for card in cards if card.title]


def new_app(replica: Service, name: str = "", **request: Any) -> tuple[str, str, str]:
    """A stored app's name, secret key and public key."""
    name = name or unique()
    made = call(replica, "CreateApp", ADMIN_TOKEN, app=name, **request)
    return name, made.secret_key, made.public_key


def feed_of(replica: Service, key: str, after: str = "") -> list[Any]:
    """All the events that there are now."""
    events: list[Any] = []
    while page := call(replica, "ListEvents", key, after=after, page_size=1000).events:
        events += page
        after = page[-1].cursor
    return events
