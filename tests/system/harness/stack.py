"""A deck service and game replicas on one database."""

import contextlib
from typing import Any, Optional, Sequence

from harness.postgres import query
from harness.programs import ADMIN_TOKEN, SERVICE_TOKEN, Variables
from harness.service import Service


class Stack:
    """Ready once constructed. `game` is the first of `games`. `env` goes to every service."""

    admin_token = ADMIN_TOKEN
    service_token = SERVICE_TOKEN

    def __init__(self, database_url: str, replicas: int = 1, game_flags: Sequence[object] = (),
                 deck_flags: Sequence[object] = (), env: Optional[Variables] = None) -> None:
        self.database_url = database_url
        self.games: list[Service] = []
        self._game_flags = game_flags
        self._env = env or {}
        self._services = contextlib.ExitStack()
        try:
            self.deck = self._services.enter_context(Service("deck", database_url, deck_flags, env))
            for _ in range(replicas):
                self.add_game()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Stack":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_game(self, flags: Sequence[object] = (), env: Optional[Variables] = None) -> Service:
        variables = {"YEARWORM_DECK_SERVER": self.deck.address, "YEARWORM_CREATES_PER_MINUTE": "0",
                     "YEARWORM_ADDRESS_MEGABYTES_PER_DAY": "1000000",
                     **self._env, **(env or {})}
        replica = Service("game", self.database_url, [*self._game_flags, *flags], variables)
        self.games.append(self._services.enter_context(replica))
        return replica

    @property
    def game(self) -> Service:
        return self.games[0]

    @property
    def client_env(self) -> dict[str, str]:
        """The variables that point `yearworm` at these services, as their operator."""
        return {"YEARWORM_SERVER": ",".join(replica.address for replica in self.games),
                "YEARWORM_DECK_SERVER": self.deck.address, "YEARWORM_ADMIN_TOKEN": ADMIN_TOKEN}

    def query(self, sql: str, parameters: Optional[Sequence[Any]] = None) -> list[tuple[Any, ...]]:
        return query(self.database_url, sql, parameters)

    def close(self) -> None:
        self._services.close()
