import itertools

import pytest

import dlgkit

GARAGE = """
    table vans: "vans.csv"
      tell depot
    slot size: small | large | huge
    slot van: row of vans
      label "{van.name}"
    subtask hire
      collect size
      query vans by size
      offer van
      call reserve
"""
LIVE_GARAGE = GARAGE.replace('"vans.csv"', 'call free_vans like "vans.csv"')
SMALL = ["Ash", "Birch", "Cedar", "Dogwood", "Elder", "Fir", "Hazel"]
VANS = [{"name": name, "size": "small", "depot": f"Yard {name[0]}"} for name in SMALL]
VANS.append({"name": "Oak", "size": "large", "depot": "Docks"})


@pytest.fixture(autouse=True)
def vans_file(tmp_path):
    (tmp_path / "vans.csv").write_text("\n".join(map(",".join, [VANS[0], *(van.values() for van in VANS)])))


@pytest.fixture
def garage(ring, booked):
    return ring(GARAGE, reserve=lambda van: booked.append(van))


@pytest.mark.parametrize("line", ["2", "the second one", "birch please"])
def test_a_row_is_picked_by_number_place_or_name(garage, booked, line):
    garage.say("small").answer("van", line).go_ahead()
    assert booked == [VANS[1]]


@pytest.mark.parametrize("line", ["what's Birch like?", "is Birch any good for pianos?"])
def test_a_question_about_a_row_does_not_pick_it(garage, line):
    assert "Yard B" in garage.say("small").answer("van", line).last
    assert garage.is_asked("van")


def test_rows_come_five_at_a_time(garage):
    assert garage.say("small").settle().chat.reply.choices == tuple(SMALL[:5])
    assert garage.say("more").chat.reply.choices == tuple(SMALL[5:])
    assert garage.say("go back").chat.reply.choices == tuple(SMALL[:5])
    assert garage.say("more", "the first").values["van"]["name"] == "Fir"


def test_past_the_last_row_the_query_can_change(garage):
    assert garage.say("small").settle().say("more", "more").kind == "change"
    assert "Oak" in garage.say("large").settle().last


def test_a_single_row_takes_a_yes(garage):
    assert garage.say("large").answer("van", "yes").values["van"]["name"] == "Oak"


def test_with_no_rows_the_last_slot_is_asked_again(garage):
    assert garage.say("huge").is_asked("size")
    assert "found nothing for huge" in garage.last


def test_a_question_about_a_row_picks_nothing(garage):
    garage.say("small").answer("van", "what is the depot of the third one?")
    assert "Yard C" in garage.last
    assert "van" not in garage.values


def test_a_question_about_the_chosen_row_is_no_go_ahead(garage, booked):
    garage.say("small").answer("van", "1").at_go_ahead().say("what's the depot?")
    assert "Yard A" in garage.last
    assert (garage.kind, booked) == ("go_ahead", [])


def test_changing_the_query_empties_the_chosen_row(garage):
    garage.say("small").answer("van", "1").at_go_ahead().say("actually large")
    assert garage.values == {"size": "large"}
    assert garage.is_asked("van")


def test_live_rows_are_fetched_again_when_a_hook_refuses_one(ring):
    free = list(VANS)

    def reserve(van):
        free.remove(van)
        raise dlgkit.Refuse("Just taken.", "van")

    garage = ring(LIVE_GARAGE, free_vans=lambda: free, reserve=reserve)
    garage.say("small").answer("van", "Ash").go_ahead()
    assert garage.chat.reply.choices == tuple(SMALL[1:6])


def test_a_hook_with_endless_rows_is_cut_off(ring, caplog):
    garage = ring(LIVE_GARAGE, free_vans=lambda: itertools.cycle(VANS), reserve=lambda: None)
    assert garage.say("small").settle().kind == "retry"
    assert "more than 250,000 rows" in caplog.text


def test_that_one_is_the_row_just_asked_about(garage):
    garage.say("small").answer("van", "what is the depot of the third one?").say("that one")
    assert garage.values["van"]["name"] == "Cedar"


def test_a_failed_lookup_is_retried_only_on_a_yes(ring):
    answers = [VANS, None]
    garage = ring(LIVE_GARAGE, free_vans=lambda: answers.pop(), reserve=lambda: None)
    assert garage.say("small").settle().kind == "retry"
    assert garage.say("yes").is_asked("van")


def test_no_rows_cannot_reopen_a_value_that_a_call_has_vouched_for(ring):
    source = GARAGE.replace("collect size", "collect size\n      call verify without asking")
    garage = ring(source, verify=lambda size: None, reserve=lambda: None).say("huge").settle()
    assert garage.chat.status == "failed"


@pytest.mark.parametrize("line", ["whichever", "I don't mind", "any"])
def test_a_user_who_does_not_mind_is_given_the_first_row(garage, line):
    assert "Ash" in garage.say("small").answer("van", line).last
    assert garage.values["van"] == VANS[0]


def test_a_user_who_does_not_know_is_given_no_row(garage):
    assert "van" not in garage.say("small").answer("van", "I don't know").values


def test_rows_are_listed_again_only_for_a_user_who_keeps_failing(garage):
    assert "Birch" not in garage.say("small").answer("van", "zeppelin").last
    assert "Birch" in garage.say("zeppelin").last


def test_a_lone_row_is_named_again_after_an_aside(garage):
    assert "Oak" in garage.say("large").answer("van", "hold on").last


def test_a_search_is_told_in_words_that_fit_its_sentence(ring):
    source = GARAGE.replace("| huge", '| huge\n      cue "as big as"')
    assert "I found nothing for huge." in ring(source, reserve=lambda van: None).say("huge").last
