"""What a message may answer: retries, double clicks, old buttons, Rasa's payloads and hand-overs."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from commandline import write_spec
from serving import HOOKS, Server, calls, wait_until

SHOP = """
    slot size: small | large ("big") | "o'clock"
      ask "What size?"
    slot count: number 1..999
      ask "How many?"
    slot town: Ely | Rye
    slot note: text
      ask "What note?"
    subtask post
      on "post"
      collect size, count
      call dispatch
      confirm "Insure it?"
      call insure
      say "Insured."
    subtask write
      on "write"
      collect note
      say "Noted: {note}."
    subtask branch
      on "where"
      set town to metadata.town
      collect town
      say "In {town}."
    subtask person
      on "a person"
      say "One moment."
      hand over
    subtask leave
      on "leave"
      say "Farewell."
      stop
"""
SHOP_HOOKS = HOOKS + "    def insure(user): dispatch(f'insured {user}', '', 0)\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shop")


@pytest.fixture(scope="module")
def servers(folder):
    spec = write_spec(folder, SHOP, SHOP_HOOKS)
    pair = [Server(spec, "--store", folder / "store", "--log", folder / "log") for _ in range(2)]
    yield pair
    for server in pair:
        server.kill()


@pytest.fixture
def server(servers):
    return servers[0]


@pytest.fixture
def sender(request):
    return request.node.name


def to_the_go_ahead(server, sender):
    messages = server.post(sender, '/post{"size": "large", "count": 3}')
    assert [button["title"] for button in messages[0]["buttons"]] == ["yes", "no"]
    return messages[0]


@pytest.mark.parametrize(
    ("line", "other", "reply"),
    [
        ("yes", 0, "Insure it?"),
        ("yes", 1, "Insure it?"),
        ("/affirm", 1, "Insure it?"),
        ("no", 0, "Insure it?"),
        ("cancel", 0, "dropped that"),
    ],
)
def test_a_message_answers_no_question_that_came_after_it(servers, folder, sender, line, other, reply):
    sender = f"slow {sender}"
    (folder / "go").unlink(missing_ok=True)
    to_the_go_ahead(servers[0], sender)
    servers[other].say("warm", "")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(servers[0].say, sender, "yes")
        wait_until(lambda: f"{sender} 3 large" in calls(folder))
        second = pool.submit(servers[other].say, sender, line)
        time.sleep(0.2)
        (folder / "go").touch()
        assert first.result() == "Insure it?"
        assert reply in second.result()
    assert f"insured {sender} 0 " not in calls(folder)
    if line != "cancel":
        assert servers[other].say(sender, "yes").startswith("Insured.")


def test_a_repeated_id_gets_the_first_reply_even_after_the_end(servers, folder, sender):
    to_the_go_ahead(servers[0], sender)
    lines = {"a": "yes", 7: "yes", "c": "leave"}
    first = [servers[0].post(sender, line, message_id=key) for key, line in lines.items()]
    assert first[-1][0]["text"] == "Farewell."
    assert [servers[1].post(sender, line, message_id=key) for key, line in lines.items()] == first
    assert sum(sender in call for call in calls(folder)) == 2
    assert servers[1].post(f"not {sender}", "hi", message_id="c")[0]["text"] != "Farewell."


def test_a_button_answers_only_its_own_question(servers, sender):
    yes = to_the_go_ahead(servers[0], sender)["buttons"][0]["payload"]
    [asked] = servers[1].post(sender, yes)
    assert asked["text"] == "Insure it?"
    assert servers[0].post(sender, yes) == [asked]
    assert servers[0].say(sender, asked["buttons"][0]["payload"]).startswith("Insured.")


def test_a_payload_needs_no_quoting(server, sender):
    button = server.post(sender, "post")[0]["buttons"][-1]
    assert button["title"] == "o'clock"
    assert re.fullmatch(r"/\w+", button["payload"])
    assert server.say(sender, button["payload"]).endswith("How many?")


def test_affirm_and_deny_are_a_typed_yes_and_no(server, folder, sender):
    to_the_go_ahead(server, sender)
    assert server.say(sender, "/affirm") == "Insure it?"
    assert "Insure" not in server.say(sender, "/deny")
    assert [call for call in calls(folder) if sender in call] == [f"{sender} 3 large"]


@pytest.mark.parametrize(
    "line", ['/affirm{"count": 4}', '/affirm{"count": 4000}', "/affirm{count", "/yes", "/ok"]
)
def test_no_other_payload_is_a_yes(server, folder, sender, line):
    to_the_go_ahead(server, sender)
    server.say(sender, line)
    assert not any(sender in call for call in calls(folder))


@pytest.mark.parametrize(
    "line", ["/affirm", "/shrug@0.9", '/inform{"colour": "red"}', "/inform{", "/choice_1_2"]
)
def test_a_payload_is_never_free_text(server, sender, line):
    assert "What note?" in server.say(sender, "write", line)


def test_entities_are_read_as_their_slots_read_them(server, sender):
    assert server.say(sender, "/post", '/inform{"size": "big", "count": 0}').endswith("How many?")
    assert "large" in server.say(sender, '/inform{"count": "three"}')
    assert "yes, cancel" in server.say(f"{sender} 2", '/write{"note": "yes, cancel"}')


def test_metadata_is_kept_until_more_comes(servers, sender):
    assert "In Ely." in servers[0].post(sender, "where", metadata={"town": "Ely"})[0]["text"]
    assert "In Ely." in servers[1].say(sender, "where")
    assert servers[0].post(sender, "where", metadata={"town": "Rye"})[0]["text"].startswith("In Rye.")


def test_after_a_hand_over_the_bot_is_silent_until_a_restart(servers, sender):
    assert servers[0].post(sender, "a person") == [
        {"recipient_id": sender, "text": "Hello! One moment."},
        {"recipient_id": sender, "custom": {"event": "handed_over"}},
    ]
    assert [servers[1].post(sender, line) for line in ("post", "/greet", "/session_start")] == [[]] * 3
    assert servers[0].say(sender, "/restart", "post") == "What size?"


def test_speech_is_heard_and_answered_with_speech(server, folder, sender):
    [asked] = server.post(sender, None, alternatives=[["post", 0.97], ["toast", 0.02]])
    assert "What size?" in asked["speech"]
    assert "large" in asked["hints"]
    server.post(sender, None, alternatives=[["large", 0.99]])
    assert "3" in server.post(sender, None, keys="3")[0]["text"]
    server.post(sender, "yes", interrupted=True)
    assert not any(sender in call for call in calls(folder))
    assert server.post(sender, None, alternatives=[["yes", 0.99]])[0]["text"] == "Insure it?"
    assert "Insure it?" in server.post(sender, None, alternatives=[])[0]["text"]
