import json
import re
import shutil
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

import dlgkit
from commandline import write_spec
from dlgkit.cli.arguments import bundled_examples
from dlgkit.cli.main import dlg

SALON = """
    slot service: trim | colour | perm
    slot chairs: number 1..4
    subtask booking
      on "book an appointment"
      collect service, chairs
      call reserve
    subtask hours
      on "opening hours"
      say "Nine to five."
"""
BOOKED = ["book an appointment", "trim", "2", "no, perm", "yes"]
CONVERSATIONS = [
    *[BOOKED] * 3,
    *[["book an appointment", 'a "balayage" \x1b[2J']] * 2,
    ["book an appointment", "trim", "cancel", "opening hours"],
    *[["do you sell vouchers?"], ["Do you sell vouchers"], ["vouchers for my mum"]],
]


@pytest.fixture
def spec(tmp_path):
    return write_spec(tmp_path, SALON, "def reserve(): pass\n")


@pytest.fixture
def records(spec):
    bot, written = dlgkit.load(spec), []
    for lines in CONVERSATIONS:
        chat = bot.start()
        written.append(chat.record)
        for line in lines:
            while chat.reply.kind == "read_back" and line not in ("no, perm", "cancel"):
                chat.send("yes")
                written.append(chat.record)
            chat.send(line)
            written.append(chat.record)
    return written


def review(spec, records, *options):
    log = spec.with_name("log.jsonl")
    log.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return CliRunner().invoke(dlg, ["review", str(spec), str(log), *options], catch_exceptions=False)


def test_it_says_what_to_mend(spec, records):
    report = review(spec, records).output
    assert re.search(r"booking +6 +3 +3 +at service \(2\), at chairs \(1\)", report)
    assert re.search(r"hours +1 +1 +0", report)
    assert re.search(r'3 lines, mostly at the opening.*\n +2 +"do you sell vouchers"', report)
    assert 'on "do you sell vouchers"' in report
    assert "give service a synonym" in report
    assert re.search(r'service +3 of 7 values +"trim" to "perm" \(3\)', report)
    assert "\x1b" not in report


def test_turns_may_be_in_any_order_and_repeated(spec, records):
    def tasks(records):
        return sorted(
            re.findall(r"^(?:\d+ conversations|booking|hours).*", review(spec, records).output, re.M)
        )

    assert tasks(Random(0).sample(records * 2, 2 * len(records))) == tasks(records)


@pytest.mark.parametrize("which", [0, 3])
def test_a_conversation_becomes_a_test_that_passes(spec, records, which):
    conversation = list(dict.fromkeys(record["conversation"] for record in records))[which]
    block = review(spec, records, "--test", conversation).output
    assert '  user "book an appointment"\n  expect asked service\n' in block
    spec.write_text(f"{spec.read_text()}\n{block}")
    assert CliRunner().invoke(dlg, ["test", str(spec)]).exit_code == 0


def test_an_unknown_conversation_or_a_damaged_turn_is_named(spec, records):
    assert "no conversation nobody" in review(spec, records, "--test", "nobody").output
    assert "log.jsonl:2: this turn" in review(spec, [records[0], records[1] | {"tasks": 7}]).output
    damaged = records[1] | {"question": None}
    assert "log.jsonl:1: this turn" in review(spec, [damaged], "--test", damaged["conversation"]).output


def talk(spec, *events):
    chat = dlgkit.load(spec).start()
    return [chat.record, *((chat.send(event), chat.record)[1] for event in events)]


def test_a_widgets_first_line_is_reviewed_though_it_only_brought_the_opening(spec):
    bot = dlgkit.load(spec)
    missed, greeting = (bot.start(first=line).record for line in ("do you sell vouchers?", "hello"))
    assert not missed["failed"]
    report = review(spec, [missed, greeting]).output
    assert "Not understood: 1 line (100.0%)" in report
    assert 'user "do you sell vouchers?"' in review(spec, [missed], "--test", missed["conversation"]).output


def test_a_line_of_no_telling_words_is_never_suggested_as_a_phrase(spec):
    report = review(spec, talk(spec, "book an appointment", "yes")).output
    assert '1  "yes"' in report
    assert "add:  on" not in report


@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "backwards"])
def test_a_guess_that_was_right_is_suggested_as_a_phrase(spec, order):
    def guessed(line, answer):
        opening, asked, answered = talk(spec, "hello", answer)
        asked |= {"user": line, "asks": {"kind": "which_task", "asking": None}}
        answered["question"]["kind"] = "which_task"
        return [opening, asked, answered]

    records = guessed("Any room today?", "book an appointment") + guessed("any room for a dog", "no")
    report = review(spec, records[::order]).output
    assert re.search(r'which task was meant\n +booking +1 line +add:  on "any room today"\n', report)


def test_a_bot_that_waits_for_requests_to_devices_was_not_left(tmp_path):
    spec = Path(shutil.copy(bundled_examples()["home"], tmp_path))
    assert re.search(r"control +1 +0 +0\n", review(spec, talk(spec, "turn on the floor lamp")).output)


def test_a_log_of_the_first_release_is_reviewed():
    saved = Path(__file__).parents[1] / "formats" / "version_1"
    report = CliRunner().invoke(dlg, ["review", str(saved / "tea.dlg"), str(saved / "log.jsonl")]).output
    assert re.search(r"order +1 +1 +0", report)
