"""docs/openapi.json, held to a validator and to what the running services take and send."""

import base64
import copy
import json
import struct
import subprocess

import pytest

from app_keys import APP_KEY, APPS, PUBLIC_KEY
from harness.http_channel import frame, open_websocket
from harness.programs import ADMIN_TOKEN, ROOT, SERVICE_TOKEN, wait_until
from raw_http import DECK, GAME, request

DOCUMENT_FILE = ROOT / "docs/openapi.json"
DOCUMENT = json.loads(DOCUMENT_FILE.read_text())
PATHS = {operation["operationId"]: path for path, item in DOCUMENT["paths"].items()
         for method, operation in item.items() if method != "servers"}
REFUSAL = ["components", "responses", "Refusal"]


@pytest.fixture
def faults(schema_checkers):
    """What schemas/openapi.js finds wrong."""
    return lambda samples, document=DOCUMENT_FILE: subprocess.check_output(
        ["node", schema_checkers / "openapi.js", document], input=json.dumps(samples),
        text=True).splitlines()


def request_schema(name, content_type="application/json"):
    return ["paths", PATHS[name], "post", "requestBody", "content", content_type, "schema"]


def response_schema(name, content_type="application/json"):
    return ["paths", PATHS[name], "post", "responses", "200", "content", content_type, "schema"]


class Recorder:
    """Makes calls, and keeps each message with the place of the schema that it should fit."""

    def __init__(self, stack):
        self._stack = stack
        self.samples = []

    def post(self, name, body, token=None, **headers):
        service = self._stack.deck if PATHS[name].startswith(DECK) else self._stack.game
        return request(service, PATHS[name], body, token=token, **headers)

    def call(self, name, token=None, /, **body):
        answer = self.post(name, body, token)
        assert answer.status == 200, answer.body
        self.samples += [(request_schema(name), body),
                         (response_schema(name, answer.headers["content-type"]), answer.json)]
        return answer.json

    def refusal(self, answer):
        self.samples += [
            ([*REFUSAL, "content", answer.headers["content-type"], "schema"], answer.json),
            ([*REFUSAL, "headers", "yearworm-reason", "schema"], answer.headers["yearworm-reason"])]
        if delay := answer.headers["retry-after"]:
            self.samples.append(([*REFUSAL, "headers", "retry-after", "schema"], int(delay)))
        return answer.headers["yearworm-reason"]

    def watch(self, token, **body):
        """Returns the stream's last message."""
        content_type = "application/connect+json"
        self.samples.append((request_schema("WatchMatch", content_type), body))
        unread = self.post("WatchMatch", frame(json.dumps(body).encode()), token,
                           content_type=content_type).body
        while unread:
            _, length = struct.unpack_from(">BI", unread)
            message, unread = json.loads(unread[5:5 + length]), unread[5 + length:]
            self.samples.append((response_schema("WatchMatch", content_type), message))
        return message

    def play(self, *messages):
        """Sends the messages on a WebSocket, and returns all that comes back."""
        place = ["paths", PATHS["PlayMatch"], "get", "x-websocket-messages"]
        connection = open_websocket(self._stack.game.http_url)
        for message in messages:
            connection.send(json.dumps(message))
            self.samples.append(([*place, "client"], message))
        received = []
        while not received or "end" not in received[-1]:
            received.append(json.loads(connection.recv()))
            self.samples.append(([*place, "server"], received[-1]))
        connection.close()
        return received


def use_the_deck_service(calls):
    def admin(name, **body):
        return calls.call(name, ADMIN_TOKEN, **body)

    rows = "title,artist,year\nOne,Band,1970\nOne,Band,1971\nTwo,Band,\nThree,Band,1990\n"
    admin("ImportDeck", deck="mine", file=base64.b64encode(rows.encode()).decode(),
          options={"titleColumn": "title"})
    song = admin("AddSong", deck="mine",
                 song={"title": "Four", "artist": "Band", "year": 2001, "tags": ["pop"]})["song"]
    admin("UpdateSong", deck="mine", song={**song, "mainArtist": "B"}, updateMask="mainArtist,year")
    admin("EditSongs", deck="mine", edits=[{"update": {"song": {**song, "year": 2002}}}])
    admin("ListSongs", deck="mine", filter={"minYear": 1980})
    admin("ExportDeck", deck="mine")
    admin("CheckAudioFiles", deck="mine", files=[{"song": song, "fingerprint": {"path": "YQ=="}}])
    admin("Deal", decks=["mine"], shuffleKey="a2V5", count=2)
    admin("Deal", decks=["mine"], shuffleKey="a2V5", count=2,
          history={"heardKeys": [str(int(song["songKey"], 16))], "heardSongIds": [song["songId"]]})
    admin("CheckDecks", decks=[{"name": "builtin"}])
    admin("ResolvePreview", song=song)
    calls.call("GetDeck", deck="mine")
    calls.call("ListDecks")
    admin("DeleteSong", deck="mine", songId=int(song["songId"]))
    admin("CreateDeck", deck="empty")
    admin("DeleteDeck", deck="empty", purge=True)
    for form in ("SVG", "PNG", "MATRIX"):
        calls.call("RenderQr", payload="a song", format=f"QR_FORMAT_{form}")


def play_a_match(calls):
    created = calls.call("CreateMatch", PUBLIC_KEY, playerNames=["Ann"],
                         settings={"target": 3, "seed": "7"})
    match = {"matchId": created["matchId"]}
    host = created["accessToken"]
    calls.call("JoinMatch", joinCode=created["joinCode"], playerNames=["Bo"])
    calls.call("UpdateLobby", host, **match, updateMask="mode", settings={"mode": "MODE_CHILL"})
    tokens = [host, calls.call("ReassignSeat", host, **match, seat=1)["accessToken"]]
    view = calls.call("StartMatch", host, **match)["match"]
    calls.call("GetMedia", host, **match)

    def move(seat, **move):
        return calls.call("SubmitMove", tokens[seat], **match, move=move)["match"]

    assert calls.refusal(calls.post("SubmitMove", {**match, "move": {"skip": {}}},
                                    tokens[1])) == "NOT_YOUR_TURN"
    move(0, skip={})
    while not view["finished"]:
        seat = view["activeSeat"]
        move(seat, place={"slot": 0})
        move(seat, guess={"title": "Waterloo", "artist": "ABBA"})
        if view["players"][1 - seat]["tokens"]:
            move(1 - seat, challenge={"slot": 1})
        else:
            move(1 - seat, **{"pass": {}})
        move(seat, reveal={})
        move(1 - seat, override={})
        view = move(seat, next={})
    calls.call("GetMatch", host, **match, version=1)
    calls.call("ListUpdates", host, **match, pageSize=500)
    assert calls.watch(host, **match, afterVersion=0) == {}
    assert calls.watch("wrong", **match)["error"]["code"] == "unauthenticated"

    rematch = {"matchId": calls.call("CreateRematch", host, **match)["match"]["matchId"]}
    calls.call("StartMatch", host, **rematch)
    received = calls.play({"accessToken": host, "watch": rematch},
                          {"move": {"move": {"next": {}}}}, {"move": {"move": {"finish": {}}}})
    assert {key for message in received for key in message} >= {"update", "answer", "end"}
    assert "refusal" in calls.play({"watch": rematch})[-1]["end"]
    for name in ("EndMatch", "DeleteMatch"):
        calls.call(name, ADMIN_TOKEN, **rematch)
    calls.call("ListMatches", ADMIN_TOKEN, finished=True)


def host_as_an_app(calls):
    def app(name, /, **body):
        return calls.call(name, APP_KEY, **body)

    created = app("CreateMatch", playerNames=["Ann", "Bo"], personIds=["u1", ""], group="club")
    match = {"matchId": created["matchId"]}
    calls.call("PreviewMatch", joinCode=created["joinCode"])
    guests = [calls.call("JoinMatch", joinCode=created["joinCode"])["accessId"] for _ in range(2)]
    app("LockMatch", **match)
    for name in ("ChangeJoinCode", "GetWatchCode", "ChangeWatchCode", "ListPlayers"):
        app(name, **match)
    app("RevokeAccess", **match, accessId=guests[0])
    app("TransferHost", **match, accessId=guests[1])
    app("ReissueHostToken", **match)
    app("StartMatch", **match)
    assert app("GetMatch", **match)["people"]
    for move in ({"place": {"slot": 0}}, {"reveal": {}}):
        app("SubmitMove", **match, move={"playerId": 1, **move})
    for move in ({"pause": {}}, {"finish": {}}):
        app("SubmitMove", **match, move=move)
    assert app("FindMatches", group="club", finished=True)["matches"]
    assert app("ListStandings", group="club")["standings"]
    app("ResetGroup", group="club", heardSongs=True)
    app("ErasePerson", personId="u1")
    calls.call("ErasePlayer", ADMIN_TOKEN, **match, name="Bo")
    app("ListUpdates", **match)
    assert app("ListEvents")["events"] and app("GetUsage")["days"]


def look_after_an_app(calls):
    def admin(name, /, **body):
        return calls.call(name, ADMIN_TOKEN, **body)

    key = admin("CreateApp", app="new", quotas={"maxDecks": 5})["secretKey"]
    admin("UpdateApp", app="new", suspended=False)
    admin("RevokeKey", app="new", keyId=admin("IssueKey", app="new")["keyId"])
    match = {"matchId": calls.call("CreateMatch", key, playerNames=["Ann"])["matchId"]}
    calls.call("StartMatch", key, **match)
    for move in ({"place": {"slot": 0}}, {"reveal": {}}):
        calls.call("SubmitMove", key, **match, move={"playerId": 1, **move})
    for year in (1001, 1002):
        calls.call("ReportSong", key, **match, problem="SONG_PROBLEM_WRONG_YEAR",
                   suggestion={"year": year})
    calls.call("ReportSong", key, **match, problem="SONG_PROBLEM_WRONG_NAME")
    reports = wait_until(lambda: len(found := admin("ListReports", deck="builtin")["reports"]) > 1
                         and sorted(found, key=lambda each: each["suggestion"]["year"]))
    admin("DismissReport", deck="builtin", reportId=reports[0]["reportId"])
    admin("AcceptReport", deck="builtin", reportId=reports[-1]["reportId"])
    admin("RecordPlays", batchId="1")
    assert admin("GetAppUsage", app="new")["days"]
    admin("SetWebhook", app="new", url="http://127.0.0.1:9/")
    assert admin("ListApps")["apps"]
    admin("DeleteApp", app="new")


def test_real_requests_responses_and_refusals_fit_the_document(start_stack, faults):
    calls = Recorder(start_stack(game_flags=["--creates-per-minute=2"], env=APPS))
    use_the_deck_service(calls)
    play_a_match(calls)
    host_as_an_app(calls)
    look_after_an_app(calls)
    *_, too_soon = (calls.post("CreateMatch", {}, PUBLIC_KEY) for _ in range(3))
    assert calls.refusal(too_soon) == "RATE_LIMITED" and too_soon.headers["retry-after"]
    assert calls.refusal(calls.post("GetMatch", b"", content_type="text/xml")) == "BAD_CONTENT_TYPE"
    assert calls.refusal(calls.post("LookUpSongs", {"songs": [{"title": "One", "artist": "Band"}]},
                                    ADMIN_TOKEN)) == "LOOKUPS_OFF"
    assert faults(calls.samples) == []
    answered = {keys[1] for keys, _ in calls.samples}
    untried = [name for name, path in PATHS.items() if path not in answered]
    assert untried == ["LookUpSongs", "Ready"]


def test_the_document_rules_out_requests_that_the_server_cannot_read(stack, faults):
    calls = Recorder(stack)
    bodies = [("CreateMatch", {"playerName": "Ann"}),
              ("CreateMatch", {"settings": {"mode": "MODE_EASY"}}),
              ("CreateMatch", {"settings": {"seed": "seven"}}),
              ("CreateMatch", {"settings": {"target": 2 ** 31}}),
              ("SubmitMove", {"move": {"skip": {}, "buy": {}}})]
    for name, body in bodies:
        assert calls.refusal(calls.post(name, body)) == "UNREADABLE_REQUEST"
    assert len(faults([(request_schema(name), body) for name, body in bodies])) == len(bodies)


def test_the_checker_notices_a_wrong_document_and_wrong_responses(faults, tmp_path):
    broken = copy.deepcopy(DOCUMENT)
    broken["paths"][GAME + "GetMatch"]["post"]["responses"]["200"].pop("description")
    (tmp_path / "broken.json").write_text(json.dumps(broken))
    responses = [{"decks": []}, {"decks": [], "nextPageToken": "", "colour": "red"}]
    found = faults([(response_schema("ListDecks"), each) for each in responses],
                   tmp_path / "broken.json")
    assert len(found) == 3 and found[0].startswith("The document")


def test_each_call_takes_the_credentials_that_the_document_names(app_stack):
    calls = Recorder(app_stack)
    wrong = []
    for name, path in PATHS.items():
        if name in ("Ready", "WatchMatch", "PlayMatch"):
            continue
        operation = DOCUMENT["paths"][path]["post"]
        schema = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        fields = DOCUMENT["components"]["schemas"][schema.rpartition("/")[2]]["properties"]
        named = {scheme for choice in operation["security"] for scheme in choice or ["none"]}
        if name == "CreateMatch":
            named.remove("none")  # That is for a server without app keys.
        # An open call passes over a credential that is no use to it, unless it names a group:
        # there the credential decides whose group is meant.
        takes_any = "none" in named and "group" not in fields
        for scheme in ("none", *DOCUMENT["components"]["securitySchemes"]):
            # A match for each try, since a call may revoke the token or erase the match.
            created = calls.call("CreateMatch", APP_KEY)
            token = {"none": None, "accessToken": created["accessToken"], "appKey": APP_KEY,
                     "publicAppKey": PUBLIC_KEY, "serviceToken": SERVICE_TOKEN,
                     "adminToken": ADMIN_TOKEN}[scheme]
            values = {"matchId": created["matchId"], "group": "the-secret-of-a-group"}
            body = {field: value for field, value in values.items() if field in fields}
            reason = calls.post(name, body, token).headers["yearworm-reason"]
            taken = reason not in ("BAD_TOKEN", "BAD_APP_KEY", "ADMIN_ONLY")
            if taken != (takes_any or scheme in named):
                wrong.append((name, scheme, reason))
    assert wrong == []
