import pytest

from homes import NOW, home, use


@pytest.fixture
def flat(tmp_path):
    return home(tmp_path)


def likeliest(domain, line="lamp on", user=None):
    return domain.suggest(line, user=user, now=NOW)[0].devices[0]


def test_each_user_has_habits_and_a_newcomer_has_the_households(flat):
    use(flat, "study_lamp", 30, "ana")
    use(flat, "hall_lamp", 4, "rui")
    use(flat, "study_lamp", 5, "ana")
    assert [likeliest(flat, user=user) for user in ("ana", "rui", "guest")] == [
        "study_lamp",
        "hall_lamp",
        "study_lamp",
    ]


def test_a_habit_is_learned_among_more_devices_than_it_is_compared_with(flat):
    for number in range(150):
        flat.attach(f"spare_{number}", "light", names=["lamp"])
    use(flat, "spare_140", 3)
    assert likeliest(flat) == "spare_140"


def test_a_habit_that_changes_is_followed(flat):
    use(flat, "hall_lamp", 100)
    use(flat, "study_lamp", 8)
    use(flat, "fan")
    assert likeliest(flat) == "study_lamp"


def test_what_would_change_nothing_goes_last_but_stays(flat):
    use(flat, "hall_lamp", 2)
    flat.report("study_lamp", on=True)
    assert [option.devices for option in flat.suggest("lamp off", now=NOW)] == [
        ("study_lamp",),
        ("hall_lamp",),
    ]


def test_habit_never_beats_what_was_said(flat):
    use(flat, "hall_lamp", 50)
    assert [option.devices for option in flat.suggest("study lamp on")] == [("study_lamp",)]


def test_ranking_changes_nothing(flat):
    use(flat, "fan")
    first = flat.rank("turn_on", now=NOW)
    assert sum(option.probability for option in first) == pytest.approx(1)
    assert flat.rank("turn_on", now=NOW) == first
    assert len(flat.history(None)) == 2


def test_a_device_that_returns_under_other_names_keeps_what_was_learned(flat):
    use(flat, "study_lamp", 3)
    flat.detach("study_lamp")
    flat.attach("study_lamp", "light", "study", ["anglepoise"])
    assert likeliest(flat, "light on") == likeliest(flat, "anglepoise on") == "study_lamp"


def test_a_new_id_takes_the_history_and_the_state(flat):
    use(flat, "study_lamp", 3)
    flat.report("study_lamp", brightness=7)
    flat.rename("study_lamp", "desk_lamp")
    assert likeliest(flat) == "desk_lamp"
    assert flat.state("desk_lamp")["brightness"] == 7
