import json

import pytest

from dlgkit import MAX_LINE
from serving import WEBHOOK, Server, calls, parcel_spec

SITE = "https://shop.example"
HELLO = {"sender": "ana", "message": "hi"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def server(folder):
    server = Server(parcel_spec(folder), "--origin", "https://Shop.example:443/", "--log", folder / "log")
    yield server
    server.kill()


def test_health(server):
    assert server.request(method="GET", path="/webhooks/rest/")[:2] == (200, {"status": "ok"})


def test_the_version_is_told_as_rasa_tells_its_own(server):
    assert server.request(method="GET", path="/version")[1].keys() == {
        "version",
        "minimum_compatible_version",
    }


def test_a_stream_has_one_message_a_line(server):
    body = server.request({"sender": "stream", "message": "hi"}, path=f"{WEBHOOK}?stream=true")[1]
    assert [json.loads(line)["text"] for line in body.splitlines()] == ["Welcome. What size?"]


def test_a_reply_has_buttons_and_other_keys_are_ignored(server):
    _, messages, _ = server.request({"sender": "b", "message": "hi", "input_channel": "web"})
    buttons = messages[0]["buttons"]
    assert [button["title"] for button in buttons] == ["small", "large"]
    assert messages == [{"recipient_id": "b", "text": "Welcome. What size?", "buttons": buttons}]
    assert "How many?" in server.say("b", buttons[0]["payload"])


@pytest.mark.parametrize("line", ["hi", "", "qwzx", "yes", "/greet", '/get_started{"page": 1}', "/restart"])
def test_a_first_message_with_nothing_in_it_gets_the_opening(server, line):
    assert server.say(f"first {line}", line) == "Welcome. What size?"


def test_a_first_message_may_hold_values(server):
    text = server.say("c", "a large one, please")
    assert text.startswith("Welcome.")
    assert text.endswith("How many?")
    assert "What size?" not in text


def test_reopening_a_widget_loses_nothing_and_restart_does(server):
    asked = server.say("d", "hi", "large")
    assert server.say("d", "/greet", "", "", "") == asked
    assert server.say("d", "/restart") == "Welcome. What size?"


def test_a_finished_conversation_starts_afresh(server, folder):
    assert server.say("e", "hi", "large", "3", "yes") == "Sent 3 large."
    assert server.say("e", "yes") == "Welcome. What size?"
    assert calls(folder).count("e 3 large") == 1


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"message": "hi"}, 400, "sender"),
        ({"sender": " ", "message": "hi"}, 400, "sender"),
        ({"sender": ["a"], "message": "hi"}, 400, "sender"),
        ({"sender": True, "message": "hi"}, 400, "sender"),
        ({"sender": "a" * 257, "message": "hi"}, 400, "256"),
        ({"sender": "\ud800", "message": "hi"}, 400, "Unicode"),
        ({**HELLO, "message_id": {}}, 400, "message_id"),
        ({**HELLO, "alternatives": "hi"}, 400, "list"),
        ({**HELLO, "alternatives": [["hi", 7]]}, 400, "probability"),
        ({**HELLO, "alternatives": [["\ud800", 1]]}, 400, "Unicode"),
        ({**HELLO, "keys": "abc"}, 400, "digits"),
        ({"sender": "a"}, 400, "message"),
        (b"[]", 400, "object"),
        (b'{"sender": "a", "mess', 400, "JSON"),
        (b'{"sender": "\xff"}', 400, "JSON"),
        pytest.param(b"[" * 100_000, 400, "JSON", id="nested"),
        pytest.param({"sender": "a", "message": "x" * (MAX_LINE + 1)}, 413, "limit", id="long line"),
        pytest.param({**HELLO, "metadata": "x" * 270_000}, 413, "limit", id="long body"),
        pytest.param([b" " * 90_000] * 3, 413, "limit", id="long body in chunks"),
    ],
)
def test_a_bad_request_is_told_why(server, body, status, cause):
    got, refusal, _ = server.request(body)
    assert got == status
    assert cause in refusal["error"]


def test_a_numeric_sender_is_taken_as_text(server):
    assert server.request({"sender": 7, "message": "hi"})[1][0]["recipient_id"] == "7"


@pytest.mark.parametrize("origin", ["https://other.example", "null", f"{SITE}.other.example"])
def test_an_unnamed_origin_is_not_acted_on(server, origin):
    headers = {"Origin": origin, "Content-Type": "text/plain"}
    status, _, answered = server.request({"sender": origin, "message": "large"}, headers=headers)
    assert (status, answered["Access-Control-Allow-Origin"]) == (403, None)
    assert server.say(origin, "") == "Welcome. What size?"


def test_a_named_origin_may_call_and_read_refusals(server):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
    answers = [
        server.request(method="OPTIONS", headers={"Origin": SITE, **asking}),
        server.request(HELLO, headers={"Origin": SITE}),
        server.request({}, headers={"Origin": SITE}),
    ]
    seen = [(status, headers["Access-Control-Allow-Origin"]) for status, _, headers in answers]
    assert seen == [(200, SITE), (200, SITE), (400, SITE)]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("rebound.example", 403), ("127.0.0.1.example", 403)],
)
def test_without_a_token_only_loopback_names_are_answered(server, host, status):
    assert server.request(HELLO, headers={"Host": host})[0] == status


def test_a_token_is_needed_once_set(serve, tmp_path):
    server = serve(parcel_spec(tmp_path), "--token", "sesame")
    assert server.request(method="GET", path="/webhooks/rest/")[0] == 200
    assert server.request(HELLO)[0] == server.request(method="GET", path="/metrics")[0] == 401
    assert server.request(HELLO, path=f"{WEBHOOK}?token=s%C3%A9same")[0] == 401
    assert server.request(HELLO, path=f"{WEBHOOK}?token=sesame")[0] == 200
    assert server.request(HELLO, headers={"Authorization": "Bearer sesame", "Host": "bot.example"})[0] == 200
    assert "sesame" not in server.errors.read_text()


def test_the_log_has_one_plain_line_a_turn(server, folder):
    line = "\x1b[2J\u2028\n{}"
    server.say("f", "hi", line, "")
    text = (folder / "log").read_text()
    assert text.isascii()
    assert "\x1b" not in text
    assert json.loads(text.splitlines()[-1])["user"] == line
    assert json.loads(text.splitlines()[-2])["user"] != line
