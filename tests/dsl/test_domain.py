import pytest

from dlgkit_dsl import SpecError, load_spec
from homes import GREENHOUSE, write_home

PUMP = "kind pump\n  state flow: number 0..40\n  state mode: eco | boost\n"


def test_a_kind_inherits_and_adds(tmp_path):
    doser = load_spec(write_home(tmp_path, GREENHOUSE)).domain.kinds["doser"]
    assert doser.ancestry == ("doser", "pump")
    assert list(doser.states) == ["running", "flow", "feed"]
    assert doser.tasks["start"].words.names == ("start", "fire up")
    assert (doser.tasks["dose"].required, doser.tasks["dose"].careful) == (("feed", "amount"), True)


def test_a_spec_adds_words_to_the_library_in_its_own_language(tmp_path):
    source = 'language pt\nuse appliances\nvocabulary pt\n  kind light ("foco")\n'
    source += 'vocabulary en\n  kind light ("spot")'
    names = load_spec(write_home(tmp_path, source)).domain.kinds["light"].words.names
    assert (names[0], names[-1]) == ("luz", "foco")


@pytest.mark.parametrize(
    ("source", "marked", "message"),
    [
        ("use appliances\ndevice a: ligth", "ligth", "Did you mean `light`?"),
        ("device a: light", "light", "add `use appliances`"),
        (PUMP + "device a: pump in shed", "shed", "`room shed`"),
        (PUMP + "device a: pump\ndevice a: pump", "a", "already a device"),
        (PUMP + "room a in b\nroom b in a", "a", "a → b → a"),
        ("kind a: b\nkind b: a", "a", "form a circle"),
        (PUMP + "  task go\n    set flwo to 3", "flwo", "Did you mean `flow`?"),
        (PUMP + "  task go\n    set flow to 41", "41", "from 0 to 40"),
        (PUMP + "  task go\n    set mode to bost", "bost", "Did you mean `boost`?"),
        (PUMP + "  task go\n    raise mode by 1", "mode", "is no number"),
        (PUMP + "  task go\n    set flow\n    set flow to 1", "flow", "already has a line"),
        (PUMP + "  task go\n    tell flow\n    set mode", "go", "both tells and changes"),
        (PUMP + "  task go\n    role flow: number", "flow", "write `set flow`"),
        (PUMP + "  task get_state", "get_state", "Every kind has"),
        (PUMP + '  task go\n    done "{flwo}"', "{flwo}", "Did you mean `{flow}`?"),
        (PUMP + '  task go\n    unit "l"', "unit", "A task has no `unit` line"),
        (PUMP + '  state depth: number\n    level "deep"', '"deep"', "must end in a number"),
        (PUMP + "  state since: date", "date", "cannot have this type"),
        (PUMP + "  state on: flow above 0\n  task go\n    set on to yes", "on", "Change `flow` instead"),
        (PUMP + 'vocabulary en\n  kind pump\n    state flo ("rate")', "flo", "Did you mean `flow`?"),
        (PUMP + "  task go\n    while flow", "flow", "needs a yes/no state"),
        (PUMP + "  state depth: number 0..9\n    usually 5..20", "20", "from 0 to 9"),
        (
            PUMP + "  state depth: number\n    starts unknown\n  task go\n    raise depth by 1",
            "depth",
            "starts unknown",
        ),
        (PUMP + "ranker papre", "papre", "Did you mean `paper`?"),
    ],
)
def test_a_mistake_is_marked_once_with_a_way_out(tmp_path, source, marked, message):
    path = write_home(tmp_path, source)
    with pytest.raises(SpecError) as raised:
        load_spec(path)
    [found] = raised.value.diagnostics
    line = path.read_text(encoding="utf-8").splitlines()[found.span.line - 1]
    assert line[found.span.column - 1 : found.span.end_column - 1] == marked
    assert message in f"{found.message} {found.hint}"
