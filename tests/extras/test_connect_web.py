"""Connect's own browser client, without the SDK, in Chromium."""

import functools
import http.server
import shutil
import subprocess
import threading

import grpc
import pytest

from browser import start_chromium
from harness import api
from harness.programs import ROOT
from harness.stack import Stack
from npm_package import at_locked_versions, compile_strictly, new_project, packed_sdk

PROTOCOLS = ["connect-json", "connect-binary", "grpc-web"]
Code = grpc.StatusCode


@pytest.fixture(scope="module")
def page_port(tmp_path_factory):
    """Serves typescript/connect_page.ts. Of the SDK it takes only the stubs that buf generated."""
    folder = new_project(tmp_path_factory.mktemp("page"), *at_locked_versions(
        "@bufbuild/protobuf", "@connectrpc/connect", "@connectrpc/connect-web", "typescript"),
        "vite@8.4.5")
    shutil.copytree(packed_sdk(tmp_path_factory) / "src/gen", folder / "gen")
    shutil.copy(ROOT / "tests/extras/typescript/connect_page.ts", folder)
    (folder / "index.html").write_text('<script type="module" src="connect_page.ts"></script>')
    compile_strictly(folder, "--noEmit", "--module", "nodenext", "connect_page.ts")
    subprocess.run([folder / "node_modules/.bin/vite", "build"], cwd=folder, check=True)
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder / "dist")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture(scope="module")
def services(postgres):
    with Stack(postgres.create_database(),
               env={"YEARWORM_ALLOWED_ORIGINS": "http://party.test:*"}) as stack:
        yield stack


@pytest.fixture(scope="module")
def run_on_page(page_port):
    """Loads the page from a host, and calls one of its functions."""
    with start_chromium() as driver:
        def run(host, function, *arguments):
            driver.get(f"http://{host}:{page_port}/")
            return driver.execute_script(f"return {function}(...arguments)", *arguments)
        driver.set_script_timeout(60)
        yield run


@pytest.fixture(params=["directly", "through Traefik"])
def urls(request, services, start_traefik):
    """Those of the game service and of the deck service."""
    if request.param == "directly":
        return services.game.http_url, services.deck.http_url
    return (f"http://{start_traefik(services).address}",) * 2


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_page_plays_and_watches_a_whole_match(run_on_page, urls, protocol):
    played = run_on_page("party.test", "playMatch", protocol, urls[0])
    assert played["endReason"] == api.game.END_REASON_TARGET_REACHED
    assert played["watched"] == list(range(3, played["version"] + 1))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_page_gets_each_refusals_code_reason_and_sentence(run_on_page, urls, protocol):
    failures = run_on_page("party.test", "meetRefusals", protocol, *urls)
    codes = {code.value[0]: code for code in Code}
    assert {case: (codes.get(each[0]), each[1]) for case, each in failures.items()} == {
        "badName": (Code.INVALID_ARGUMENT, "NAME_TOO_LONG"),
        "takenName": (Code.ALREADY_EXISTS, "NAME_TAKEN"),
        "wrongCode": (Code.NOT_FOUND, "JOIN_CODE_NOT_FOUND"),
        "wrongToken": (Code.UNAUTHENTICATED, "BAD_TOKEN"),
        "notTheHost": (Code.PERMISSION_DENIED, "HOST_ONLY"),
        "earlyRematch": (Code.FAILED_PRECONDITION, "MATCH_NOT_FINISHED"),
        "futureVersion": (Code.OUT_OF_RANGE, "NO_SUCH_VERSION"),
        "unknownDeck": (Code.NOT_FOUND, "DECK_NOT_FOUND"),
        "watchWithWrongToken": (Code.UNAUTHENTICATED, "BAD_TOKEN"),
        "watchOfRemovedPlayer": (Code.PERMISSION_DENIED, "PLAYER_DEPARTED")}
    assert failures["earlyRematch"][2] == "The match is not over yet."


def test_a_page_from_an_origin_that_is_not_allowed_creates_nothing(run_on_page, urls, services):
    def matches():
        return api.game.AdminServiceStub(services.game.channel).ListMatches(
            api.game.ListMatchesRequest(), metadata=api.bearer(services.admin_token)).matches

    before = len(matches())
    for protocol in PROTOCOLS:
        failure = run_on_page("other.test", "tryToOpenLobby", protocol, urls[0])
        assert failure == [Code.UNKNOWN.value[0], None, "Failed to fetch"]
    assert len(matches()) == before
    assert run_on_page("party.test", "tryToOpenLobby", PROTOCOLS[0], urls[0]) == "accepted"
