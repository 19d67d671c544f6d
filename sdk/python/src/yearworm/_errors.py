"""The ways in which a call fails."""

from collections.abc import Mapping
from enum import IntEnum

from ._reasons import Reason


class Code(IntEnum):
    """gRPC's status codes, which sort refusals into broad kinds."""

    CANCELLED = 1
    UNKNOWN = 2
    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    OUT_OF_RANGE = 11
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    DATA_LOSS = 15
    UNAUTHENTICATED = 16


class YearwormError(Exception):
    """A Refusal, or NoAnswer."""


class Refusal(YearwormError):
    """The server said no, and nothing changed.

    `reason` is for programs: a Reason, or a plain string if this release does not know it.
    `message` is a sentence for the player. `retry_delay` is the number of seconds after which the
    call may be accepted, or None if waiting does not help. `parameters` has the names and numbers
    in the sentence, for an app that words it itself.
    """

    def __init__(self, code: Code, reason: str, message: str,
                 retry_delay: float | None = None,
                 parameters: Mapping[str, str] | None = None) -> None:
        super().__init__(code, reason, message, retry_delay, parameters)
        self.parameters = dict(parameters or {})
        self.code = code
        self.reason: Reason | str = Reason.__members__.get(reason, reason)
        self.message = message
        self.retry_delay = retry_delay

    def __str__(self) -> str:
        return self.message


class NoAnswer(YearwormError):
    """No server gave a final answer in time. A command may or may not have taken effect.

    `__cause__` is the last failure. That is a Refusal if a server said that it was unavailable.
    """
