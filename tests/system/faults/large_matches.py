"""Matches that are as long, or whose updates are as large, as the limits allow."""

from typing import Any, Optional

from faults.ledger import Caller, Table, new_id
from harness.api import bearer, deck, game
from harness.stack import Stack


def wide_text(characters: int, number: int = 0) -> str:
    """Letters of four bytes each. Another `number` gives another text."""
    return chr(0x20000 + number) * characters


# About 6 KB, in the request and in its row.
LONG_TAGS = [wide_text(100, number) for number in range(16)]


def change_settings(table: Table, **settings: Any) -> Any:
    """As the host. Returns the view."""
    request = game.UpdateLobbyRequest(match_id=table.id, request_id=new_id(), settings=settings,
                                      update_mask={"paths": list(settings)})
    return table.note(table.caller.call("UpdateLobby", request, table.tokens[0])).match


def repeat_row(stack: Stack, table: Table, version: int, times: int) -> None:
    """Appends copies of a row, as if its command had been sent again. The ledger misses them."""
    stack.query("""
        INSERT INTO game.log
          (match_id, version, fingerprint, request_key, request_digest, format, outcome)
        SELECT match_id, later, hashint4extended(later, 1), hashint4extended(later, 2),
          request_digest, format, outcome
        FROM game.log, (SELECT max(version) FROM game.log WHERE match_id = %s) head,
          generate_series(head.max + 1, head.max + %s) later
        WHERE match_id = %s AND version = %s""", [table.id, times, table.id, version])


def lobby_of_long_rows(stack: Stack, table: Table, rows: int) -> Table:
    """Adds that many changes to LONG_TAGS, as release 1 allowed, and one that undoes them."""
    long_row = change_settings(table, tags=LONG_TAGS).version
    undoing_row = change_settings(table, tags=[]).version
    repeat_row(stack, table, long_row, rows)
    repeat_row(stack, table, undoing_row, 1)
    return table


def match_of_short_rows(stack: Stack, table: Table, rows: int) -> Table:
    """Starts the match, and has its first card placed until it has that many rows."""
    placed = table.start().move(0, place={"slot": 0}).version
    repeat_row(stack, table, placed, rows - placed)
    return table


def play_past_a_checkpoint(table: Table) -> Table:
    """Makes so many moves on the card in play that the service stores a checkpoint."""
    for _ in range(65):
        table.move(0, pause={})
        table.move(0, resume={})
    for _ in range(130):
        table.move(table.view.active_seat, place={"slot": 0})
    return table


def match_of_large_views(stack: Stack, caller: Caller, app_key: Optional[str] = None) -> Table:
    """A started match whose view has over 30 KB, like one of 20 players with 40 cards each."""
    rows = "".join(f"{wide_text(200, n)},{wide_text(200, 100 + n)},{1900 + n},"
                   f"https://open.spotify.com/track/{n:022}\n" for n in range(40))
    request = deck.ImportDeckRequest(deck="wide", file=f"title,artist,year,link\n{rows}".encode(),
                                     replace=True)
    stack.deck.stub.ImportDeck(request, metadata=bearer(stack.admin_token), timeout=60)
    table = Table(caller, ["Ann"], app_key, decks=["wide"])
    table.join(*(f"Player {seat}" for seat in range(1, 20)))
    assert table.start().view.ByteSize() > 30_000
    return table
