"""After any edit, the editor's quick check says what a check from scratch would."""

import random
import re
import shutil

import pytest

from dlgkit.cli.arguments import bundled_examples
from dlgkit.lsp.rechecking import Rechecker
from dlgkit_dsl.loading import analyse
from dlgkit_dsl.syntax.incremental import IncrementalParser

EXTRAS = ("", "# A note.", "  secret", "  allow any", "  keep", "  say 1", "slot large: yesno", "  stop")


def edited(rows, draw):
    """With a line added, dropped or moved, or one of its words swapped for another of the file's."""
    rows, place = list(rows), draw.randrange(1, len(rows))
    words = re.findall(r"\w+", rows[place])
    match draw.randrange(4):
        case 0:
            rows.insert(place, draw.choice(EXTRAS))
        case 1:
            del rows[place]
        case 2:
            rows.insert(draw.randrange(1, len(rows)), rows.pop(place))
        case _ if words:
            other = draw.choice(re.findall(r"\w+", "\n".join(rows)))
            rows[place] = rows[place].replace(draw.choice(words), other, 1)
    return rows


def all_found(analysis):
    references = sorted((word.span, kind) for word, kind in analysis.names.references)
    return analysis.problems.diagnostics, references, analysis.spec is None


@pytest.mark.parametrize("example", ["restaurant", "takeaway", "bank"])
def test_any_edit_gets_the_errors_and_references_of_a_fresh_check(example, tmp_path):
    original = bundled_examples()[example]
    path = shutil.copytree(original.parent, tmp_path.resolve() / "specs") / original.name
    sound, draw = path.read_text(encoding="utf-8").split("\n"), random.Random(0)
    rechecker, rows, failed = Rechecker(path, IncrementalParser().parse), sound, []
    for _ in range(60):
        rows = edited(draw.choice([rows, sound]), draw)
        unsaved = {path: "\n".join(rows)}
        fresh = analyse(path, unsaved)
        assert all_found(rechecker.analyse(unsaved)) == all_found(fresh)
        failed.append(fresh.problems.failed)
    assert any(failed)
    assert not all(failed)


def test_an_error_between_declarations_is_shown_where_they_now_stand(tmp_path):
    path = tmp_path.resolve() / "bot.dlg"
    rechecker = Rechecker(path, IncrementalParser().parse)
    rest = 'subtask main\n  say "For {day}."\nslot day: date\n'
    assert rechecker.analyse({path: f"dialogue bot\n{rest}  keep\n"}).spec
    (found,) = rechecker.analyse({path: f"dialogue bot\n\n\n{rest}"}).problems.diagnostics
    assert (found.span.line, found.message) == (5, "Nothing in `main` collects `day`.")


def test_a_table_is_parsed_again_only_when_its_file_changes(tmp_path):
    path, table = tmp_path.resolve() / "bot.dlg", tmp_path / "shoes.csv"
    table.write_text('name,size\nAlp,"8,5"\n')
    rechecker = Rechecker(path, IncrementalParser().parse)

    def rows(size_type):
        text = (
            f'dialogue bot\ntable shoes: "shoes.csv"\nslot size: {size_type}\nslot shoe: row of shoes\n'
            "subtask main\n  collect size\n  query shoes by size\n  offer shoe\n"
        )
        return rechecker.analyse({path: text}).spec.tables["shoes"].rows

    first = rows("number")
    assert first[0]["size"] == "8.5"
    assert rows("text") is first
    assert first[0]["size"] == "8,5"
    table.write_text("name,size\nAlp,10.25\n")
    assert rows("number")[0]["size"] == "10.25"
