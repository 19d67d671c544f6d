"""An asyncio client for Yearworm. Start with the class Yearworm.

The API's messages are in `yearworm.game.v1` and `yearworm.deck.v1`.
"""

from ._client import Yearworm
from ._errors import Code, Refusal, NoAnswer, YearwormError
from ._moves import Action
from ._reasons import Reason
from ._session import Credentials, MatchSession
from ._webhook import BadDelivery, verify_webhook

__all__ = ["Action", "BadDelivery", "Code", "Credentials", "MatchSession", "Reason", "Refusal",
           "NoAnswer", "Yearworm", "YearwormError", "verify_webhook"]
