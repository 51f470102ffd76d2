"""Real processes that share a store, and are killed."""

import contextlib
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from click.testing import CliRunner

from commandline import write_spec
from dlgkit.cli.main import dlg
from serving import HOOKS, PARCELS, calls, parcel_spec, wait_until

TO_THE_GO_AHEAD = ("hi", "large", "3")


@pytest.fixture
def pool(tmp_path):
    with ThreadPoolExecutor(100) as threads:
        yield threads
        (tmp_path / "go").touch()


def test_two_servers_take_turns_and_outlive_a_kill(serve, store, tmp_path, pool, request):
    spec = parcel_spec(tmp_path)
    first, second = serve(spec, "--store", store), serve(spec, "--store", store)
    first.say("ana", "hi")
    second.say("ana", "small")
    first.say("ana", "7")
    first.say("slow", *TO_THE_GO_AHEAD)
    cut_short = pool.submit(first.say, "slow", "yes")
    wait_until(lambda: calls(tmp_path))

    impatient = pool.submit(second.say, "slow", "yes")
    assert second.say("rui", *TO_THE_GO_AHEAD, "yes") == "Sent 3 large."
    assert not wait([impatient], timeout=0.2).done

    first.kill()
    if "://" in store:  # rather than wait for the dead worker's lease to lapse
        assert request.getfixturevalue("redis_client").pexpire("dlgkit:bot:lease:slow", 1, lt=True)
    assert isinstance(cut_short.exception(), ConnectionError)
    assert "interrupted" in impatient.result()
    assert calls(tmp_path).count("slow 3 large") == 1
    assert "A call for 'slow' was interrupted" in second.errors.read_text()

    assert second.say("ana", "yes") == "Sent 7 small."
    (tmp_path / "go").touch()
    assert second.say("slow", "yes") == "Sent 3 large."


def test_a_lease_is_renewed_while_its_hook_runs(serve, redis_server, redis_client, tmp_path, pool):
    server = serve(parcel_spec(tmp_path), "--store", redis_server)
    answer = pool.submit(server.say, "slow", *TO_THE_GO_AHEAD, "yes")
    wait_until(lambda: calls(tmp_path))
    ends = redis_client.pexpiretime("dlgkit:bot:lease:slow")
    wait_until(lambda: redis_client.pexpiretime("dlgkit:bot:lease:slow") > ends)
    (tmp_path / "go").touch()
    assert answer.result() == "Sent 3 large."


def test_a_slow_live_table_holds_up_only_its_sender(serve, tmp_path, pool):
    (tmp_path / "vans.csv").write_text("size,van\nsmall,red\nlarge,blue\n")
    source = (
        PARCELS.replace("call dispatch", "query vans by size") + '    table vans: call vans like "vans.csv"\n'
    )
    hooks = HOOKS + '    def vans(user, size): return dispatch(user, size, 0) or [{"van": "red"}]\n'
    server = serve(write_spec(tmp_path, source, hooks))
    slow = pool.submit(server.say, "slow", "3 large", "yes")
    wait_until(lambda: calls(tmp_path))
    assert server.say("ana", "hi") == "Welcome. What size?"
    assert not slow.done()


def test_many_slow_hooks_hold_up_only_their_senders(serve, tmp_path, pool):
    server = serve(parcel_spec(tmp_path))
    server.say("ana", "hi")
    slow = [pool.submit(server.say, f"slow {n}", *TO_THE_GO_AHEAD, "yes") for n in range(80)]
    wait_until(lambda: len(calls(tmp_path)) == 80)
    assert server.say("ana", "small", "2", "yes") == "Sent 2 small."
    assert not any(answer.done() for answer in slow)
    (tmp_path / "go").touch()
    assert {answer.result() for answer in slow} == {"Sent 3 large."}


def test_workers_never_cross_senders_or_repeat_a_call(serve, tmp_path, pool):
    server = serve(parcel_spec(tmp_path), "--workers", "2", "--log", tmp_path / "log")
    server.say("ana", *TO_THE_GO_AHEAD)
    answers = list(pool.map(lambda _: server.say("ana", "yes"), range(3)))
    assert answers.count("Sent 3 large.") == len(calls(tmp_path)) == 1
    counts = range(1, 31)
    answers = pool.map(lambda n: server.say(f"sender {n}", "hi", "small", str(n), "yes"), counts)
    assert list(answers) == [f"Sent {n} small." for n in counts]
    logged = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    counts = server.metrics()
    assert counts["dlgkit_answer_seconds_count"] == len(logged) == 6 + 30 * 4
    assert counts['dlgkit_conversations_ended_total{status="done"}'] == 31

    server.kill()
    wait_until(lambda: not server.is_listening())


def test_an_edited_spec_resumes_what_fits_and_says_so_of_the_rest(serve, tmp_path):
    before = serve(parcel_spec(tmp_path))
    before.say("fits", "hi", "small")
    before.say("does not", "hi", "large")
    before.kill()
    after = serve(write_spec(tmp_path, PARCELS.replace("| large", "| huge"), HOOKS))
    assert after.say("fits", "4", "yes") == "Sent 4 small."
    restarted = after.say("does not", "4")
    assert restarted.endswith(" Welcome. What size?")
    assert after.say("does not", "huge", "5", "yes") == "Sent 5 huge."


def test_a_damaged_conversation_is_a_500_and_is_kept(serve, tmp_path):
    store = tmp_path / "talks.sqlite"
    server = serve(parcel_spec(tmp_path), "--store", store)
    server.say("ana\x1b[2J", "hi")
    with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as database:
        database.execute("UPDATE conversations SET dump = substr(dump, 1, 20)")
        status, refusal, _ = server.request({"sender": "ana\x1b[2J", "message": "large"})
        assert database.execute("SELECT length(dump) FROM conversations").fetchall() == [(20,)]
    assert status == 500
    assert "talks.sqlite" not in refusal["error"]
    assert "talks.sqlite" in server.errors.read_text()
    assert "\x1b" not in server.errors.read_text()
    assert server.say("ana\x1b[2J", "/restart") == "Welcome. What size?"


def test_secrets_reach_the_hook_and_nothing_else(serve, tmp_path):
    source = """
        slot card: pattern "[A-Z]{8}"
          secret
        slot pin: pattern "[A-Z]{6}"
          secret
        subtask pay
          confirm "Pay now?"
          collect card, pin
          call charge without asking
          say "Paid: {charge.right}."
    """
    hooks = 'def charge(card, pin): return {"right": (card + pin).lower() == "qwertyuizxcvbn"}'
    server = serve(
        write_spec(tmp_path, source, hooks), "--store", tmp_path / "store", "--log", tmp_path / "log"
    )
    assert server.say("ana", "yes") == "Pay now?"
    assert server.say("ana", "yes", "QWERTYUI", "ZXCVBN") == "Paid: yes."
    written = b"".join(path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
    assert b"Pay now?" in (tmp_path / "store-wal").read_bytes()
    assert b"QWERTYUI" not in written
    assert b"ZXCVBN" not in written


def test_chat_finds_what_a_killed_server_learned_about_devices(serve, store, tmp_path):
    spec = write_spec(tmp_path, "use appliances\ndevice kettle: switch\nsubtask control\n  suggest\n")
    server = serve(spec, "--store", store)
    server.say("ana", "turn on the kettle")
    server.kill()
    same_store = [] if "://" in store else ["--store", store]
    chat = CliRunner().invoke(dlg, ["chat", str(spec), *same_store], "/history rui\n/history ana\n")
    assert re.search(r"Nothing is kept\.\n.*turn_on +kettle\n$", chat.stdout)
