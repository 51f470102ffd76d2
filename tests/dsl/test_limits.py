import pytest

from dlgkit_dsl import SpecError, limits

MAIN = 'subtask main\n  say "Hi"\n'
DEEP = 2000


def chain(length, times=1):
    links = (f"subtask s{n}\n" + f"  do s{n + 1}\n" * times for n in range(length))
    return "".join(links) + f"subtask s{length}\n  stop\n"


PAST_A_LIMIT = {
    "brackets": f'check {"(" * DEEP}1{")" * DEEP} else "x"\n{MAIN}',
    "negations": f'check {"not " * DEEP}1 > 0 else "x"\n{MAIN}',
    "a long sum": f"reward\n  {'1 + ' * DEEP}1\n{MAIN}",
    "blocks": "".join(f"{' ' * depth}reward\n" for depth in range(DEEP)),
    "subtasks": chain(DEEP),
    "parts that double": chain(20, times=2),
    "types": "".join(f"type t{n}: t{n + 1}\n" for n in range(DEEP)) + f"type t{DEEP}: text\n{MAIN}",
    "digits": f"patience {'9' * 5000}\n{MAIN}",
    "a pattern": f'slot a: pattern "{"a" * DEEP}"\n{MAIN}',
    "a pattern's groups": f'slot a: pattern "{"(" * 100}a{")" * 100}"\n{MAIN}',
    "a pattern's repeats": f'slot a: pattern "((a{{999}}){{999}})?"\n{MAIN}',
    "bytes": "#" * limits.SPEC_BYTES,
}


@pytest.mark.parametrize("what", PAST_A_LIMIT)
def test_a_spec_past_a_limit_is_refused(load, what):
    with pytest.raises(SpecError, match="than the limit of"):
        load(PAST_A_LIMIT[what])


def test_a_spec_at_the_limit_of_nesting_is_taken(load):
    brackets = limits.NESTING * "(" + "n > 1" + limits.NESTING * ")"
    spec = load(f'slot n: number\ncheck {brackets} else "x"\n{chain(limits.NESTING - 1)}')
    assert len(spec.subtasks) == limits.NESTING


def test_files_that_use_each_other_too_deeply(load):
    with pytest.raises(SpecError, match="use each other deeper than the limit"):
        load('use "0.dlg"', **{f"{n}_dlg": f'use "{n + 1}.dlg"' for n in range(50)})


@pytest.mark.parametrize("limit", ["TABLE_ROWS", "TABLE_CELLS", "TABLE_BYTES", "SPEC_TOKENS"])
def test_sizes(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(SpecError, match="the limit of"):
        load(f'table t: "t.csv"\n{MAIN}', t_csv="a,b\n" + "x,y\n" * 6)
