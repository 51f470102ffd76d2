"""`faq` files: a question and its answer in each row. Rows with one answer are wordings of one question."""

from collections.abc import Iterator

from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.tables import open_sheet
from dlgkit_dsl.diagnostics import Label, one_of
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Faq
from dlgkit_dsl.syntax.trees import Word
from dlgkit_dsl.tables import line_span
from dlgkit_dsl.values import spoken, without_typography

COLUMNS = ("question", "answer")


def read_faqs(names: Names) -> tuple[Faq, ...]:
    problems = names.problems
    wordings: dict[str, list[str]] = {}
    firsts: dict[str, tuple[str, Span]] = {}
    answers: dict[str, str] = {}
    for node in names.all("faq"):
        for question, written, span in _rows(node.children[0], names):
            answer = answers.setdefault(without_typography(written), written)
            first_answer, first = firsts.setdefault(spoken(question).rstrip("?!. "), (answer, span))
            if first is span:
                wordings.setdefault(answer, []).append(question)
            elif first_answer != answer:
                problems.error(span, "This question has two answers.", "Keep one.", Label(first, "the other"))
    return tuple(Faq(answer, tuple(questions)) for answer, questions in wordings.items())


def _rows(file: Word, names: Names) -> Iterator[tuple[str, str, Span]]:
    problems = names.problems
    if (sheet := open_sheet(file, COLUMNS, names)) is None:
        return
    if missing := [f"`{column}`" for column in COLUMNS if column not in sheet.columns]:
        hint = "Start it with the header `question,answer`."
        problems.error(file.span, f"This file has no column called {one_of(missing)}.", hint)
        return
    if not sheet.rows:
        problems.error(file.span, "This file has no questions.", "Add some under its header.")
    for row, line in zip(sheet.rows, sheet.lines, strict=True):
        question, answer, span = row["question"], row["answer"], line_span(sheet.path, line)
        if not any(map(str.isalnum, question)):
            problems.error(span, "This row has no question.", "Write what a user would ask, or remove it.")
        elif not answer:
            problems.error(span, "This question has no answer.", "Repeat the answer beside each wording.")
        else:
            yield question, answer, span
