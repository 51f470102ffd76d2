import pytest

from dlgkit.analysis.checking import check_fully


def warnings_for(folder, first, second):
    (folder / "faq.csv").write_text("question,answer\nWhere do I park?,Outside.\n")
    tasks = "".join(f'subtask task{n}\n  on "{it}"\n  say "Done."\n' for n, it in enumerate((first, second)))
    (folder / "bot.dlg").write_text(f'dialogue bot\nfaq "faq.csv"\n{tasks}')
    return [each.message for each in check_fully(folder / "bot.dlg").problems.diagnostics]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("open a ticket", "open tickets"),
        ("book a table", "reserve the table"),
        ("card payment", "payment card"),
        ("pay", "pay"),
        ("pay", "where do I park"),
    ],
)
def test_intents_that_cannot_be_told_apart_get_one_warning(tmp_path, first, second):
    (message,) = warnings_for(tmp_path, first, second)
    assert second in message


def test_a_word_of_its_own_is_enough(tmp_path):
    assert not warnings_for(tmp_path, "open a ticket", "list open tickets")
