"""Checks what a webhook receives, as https://www.standardwebhooks.com describes."""

import base64
import hmac
import re
import time
from collections.abc import Mapping

from google.protobuf import json_format

from yearworm.game.v1.app_event_pb2 import AppEvent

_TOLERANCE_SECONDS = 300


class BadDelivery(ValueError):
    """The request is not from the server, or is an old one sent again. Answer it with 400."""


def verify_webhook(signing_secret: str, headers: Mapping[str, str], body: bytes) -> AppEvent:
    """The event in a request to your webhook. `body` is as it came. Raises BadDelivery."""
    given = {name.lower(): value for name, value in headers.items()}
    sent = given.get("webhook-timestamp", "")
    if not re.fullmatch("[0-9]{1,12}", sent) or abs(time.time() - int(sent)) > _TOLERANCE_SECONDS:
        raise BadDelivery("The request's time is missing, or over five minutes off.")
    signed = f"{given.get('webhook-id', '')}.{sent}.".encode(errors="replace") + body
    key = base64.b64decode(signing_secret.removeprefix("whsec_"))
    if not key:
        raise ValueError("The signing secret is empty.")
    expected = b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256"))
    signatures = given.get("webhook-signature", "").encode(errors="replace").split()
    if not any(hmac.compare_digest(expected, each) for each in signatures):
        raise BadDelivery("The request's signature is not that of the signing secret.")
    return json_format.Parse(body, AppEvent(), ignore_unknown_fields=True)
