"""The chat page's routes, as a visitor can call them. The page itself is in test_browser.py."""

import json
import subprocess

import pytest

from commandline import DLG, write_spec
from serving import Server

SHOP = """
    table lamps: "lamps.csv"
      tell price
    slot lamp: row of lamps
      label "{lamp.name}"
    slot code: pattern "[0-9]{4}"
      secret
    subtask buy
      offer lamp
      confirm "Buy {lamp}?"
      collect code
      call order
      say "{order.seen}"
"""
HOOKS = """
    def order(user, metadata):
        return {"seen": f"{user} {metadata}"}
"""
ANA, RUI = "a" * 32, "b" * 32


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "lamps.csv").write_text("name,price,cost\nArc,10,4\nOrb,20,7\n")
    return write_spec(folder, SHOP, HOOKS)


def serving(spec, *options):
    server = Server(spec, "--store", spec.with_name(f"store{len(options)}"), *options)
    yield server
    server.kill()


@pytest.fixture(scope="module")
def local(spec):
    yield from serving(spec, "--inspect")


@pytest.fixture(scope="module")
def public(spec):
    yield from serving(spec, "--public", "--token", "opensesame", "--origin", "https://shop.example")


def visit(server, visitor, line, headers=(), **more):
    headers = {"X-Visitor": visitor, **dict(headers)}
    return server.request({"message": line, **more}, path="/page/message", headers=headers)


def get(server, path, **headers):
    return server.request(method="GET", path=path, headers=headers)


def test_cards_show_only_what_may_be_told(local):
    cards = visit(local, ANA, "")[1]["cards"]
    assert cards == [
        {"title": "Arc", "details": [["price", "10"]]},
        {"title": "Orb", "details": [["price", "20"]]},
    ]


def test_the_inspector_sees_slots_and_reasons(local):
    inspected = visit(local, RUI, "Arc")[1]["inspect"]
    assert [slot["name"] for slot in inspected["slots"]] == ["lamp", "code"]
    assert inspected["task"] == "buy"


def test_without_public_the_page_is_for_loopback_alone(local):
    assert [get(local, "/", Host=host)[0] for host in ("localhost", "bot.example")] == [200, 403]
    assert visit(local, ANA, "", {"Host": "bot.example"})[0] == 403


def test_another_site_cannot_post_as_a_visitor(local):
    assert visit(local, ANA, "", {"Origin": "https://other.example"})[0] == 403


def test_a_token_hides_the_page(spec):
    for server in serving(spec, "--token", "opensesame"):
        assert (get(server, "/")[0], visit(server, ANA, "")[0]) == (404, 404)


def test_public_with_no_token_closes_the_rest_channel(spec):
    for server in serving(spec, "--public", "--idle", "60"):
        assert (visit(server, ANA, "")[0], server.request({"sender": "kim", "message": "hi"})[0]) == (
            200,
            401,
        )


def test_a_public_page_reveals_neither_the_token_nor_the_workings(public):
    files = [get(public, path, Host="bot.example") for path in ("/", "/widget.js", "/page/chat.js")]
    assert [status for status, _, _ in files] == [200] * 3
    assert not any(b"opensesame" in body for _, body, _ in files)
    assert "frame-ancestors 'self' https://shop.example" in files[0][2]["Content-Security-Policy"]
    assert "inspect" not in visit(public, "c" * 32, "")[1]
    assert get(public, "/page/__init__.py")[0] == 404


def test_a_visitor_is_nobody_else_and_sets_only_the_zone(public):
    for line in ("", "Arc", "yes", "1234"):
        forged = {"sender": "kim", "metadata": {"vip": True}}
        reply = visit(public, ANA, line, {"X-Timezone": "Asia/Tokyo"}, **forged)[1]
    user, metadata = reply["text"].split(" ", 1)
    assert (user.startswith("visitor-"), ANA in user) == (True, False)
    assert metadata == str({"timezone": "Asia/Tokyo"})
    assert visit(public, "kim", "")[0] == 400


def test_a_visitors_rate_is_limited_and_so_is_an_addresss(public):
    def statuses(visitors, address):
        return {
            visit(public, visitor, "", {"X-Forwarded-For": f"10.0.0.1, {address}"})[0] for visitor in visitors
        }

    assert statuses([RUI] * 60, "203.0.113.1") == {200, 429}
    assert statuses(["d" * 32], "203.0.113.1") == {200}
    many = (f"{number:032x}" for number in range(2000))
    assert any(429 in statuses([visitor], "203.0.113.2") for visitor in many)
    assert statuses(["e" * 32], "203.0.113.3") == {200}


def test_a_message_sent_again_gets_the_same_cards(local):
    first, again = (visit(local, "f" * 32, "hello", message_id="1")[1] for _ in range(2))
    assert json.dumps(first) == json.dumps(again)


def test_inspect_is_never_public(spec):
    result = subprocess.run([DLG, "serve", spec, "--inspect", "--public"], capture_output=True, text=True)
    assert (result.returncode, "cannot be --public" in result.stderr) == (2, True)
