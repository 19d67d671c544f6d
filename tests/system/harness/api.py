"""The public API in Python, generated from proto/ when this module is first imported.

`common`, `game`, `deck` and `health` each hold every message, enum value and stub of their package:

    stub = game.GameServiceStub(open_channel(address))
    stub.GetMatch(game.GetMatchRequest(match_id=match_id), metadata=bearer(token))
"""

import atexit
import contextlib
import importlib
import shutil
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from typing import Any, Iterator, Optional

import grpc

from harness.programs import ROOT

STUBS_DIR = Path(tempfile.mkdtemp(prefix="yearworm-stubs-"))
atexit.register(shutil.rmtree, STUBS_DIR, ignore_errors=True)
sys.path.insert(0, str(STUBS_DIR))


def _generate(root: Path, pattern: str) -> Any:
    protos = [path.relative_to(root) for path in sorted(root.glob(pattern))]
    subprocess.run(["protoc", f"-I{root}", f"--python_out={STUBS_DIR}", f"--grpc_out={STUBS_DIR}",
                    f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}", *protos],
                   check=True)
    importlib.invalidate_caches()
    names = {}
    for proto in protos:
        for suffix in ("_pb2", "_pb2_grpc"):
            module = importlib.import_module(".".join(proto.with_suffix("").parts) + suffix)
            names.update({name: item for name, item in vars(module).items() if name[0].isupper()})
    return types.SimpleNamespace(**names)


common = _generate(ROOT / "proto", "yearworm/common/v1/*.proto")
game = _generate(ROOT / "proto", "yearworm/game/v1/*.proto")
deck = _generate(ROOT / "proto", "yearworm/deck/v1/*.proto")
health = _generate(ROOT / "api/grpc/health/v1", "health.proto")


def open_channel(address: str, ca_file: Optional[Path] = None) -> grpc.Channel:
    """A connection of its own, which comes back quickly after a server's restart."""
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1),
               ("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 200),
               ("grpc.max_receive_message_length", -1)]
    if ca_file:
        credentials = grpc.ssl_channel_credentials(ca_file.read_bytes())
        return grpc.secure_channel(address, credentials, options)
    return grpc.insecure_channel(address, options)


def bearer(token: Optional[str]) -> list[tuple[str, str]]:
    """The metadata that carries a credential."""
    return [("authorization", f"Bearer {token}")] if token else []


def reason_of(error: grpc.RpcError) -> str:
    """A refusal's stable reason. Empty if the failure did not come from a service."""
    return str(dict(error.trailing_metadata() or ()).get("yearworm-reason", ""))


@contextlib.contextmanager
def refused(reason: str, code: Optional[grpc.StatusCode] = None) -> Iterator[None]:
    """Asserts that the block ends in this refusal."""
    try:
        yield
    except grpc.RpcError as error:
        assert reason_of(error) == reason, f"{reason_of(error)}: {error.code()} {error.details()}"
        assert code in (None, error.code()), error.code()
    else:
        raise AssertionError(f"Expected the refusal {reason}, but the call was accepted.")


def win_cards(stub: Any, match_id: str, token: str, years: dict[str, int], cards: int) -> Any:
    """Plays every seat of `token` right, until the active one holds `cards`. Returns the view.

    `years` has each song's year, by its QR payload.
    """
    view = stub.GetMatch(game.GetMatchRequest(match_id=match_id), metadata=bearer(token)).match
    while len((player := view.players[view.active_seat]).timeline) < cards:
        slot = sum(card.year < years[view.turn.qr_payload] for card in player.timeline)
        for move in ({"place": {"slot": slot}}, {"reveal": {}}, {"next": {}}):
            request = game.SubmitMoveRequest(match_id=match_id, move=move)
            view = stub.SubmitMove(request, metadata=bearer(token)).match
    return view
