"""`dlg lsp` as a process of its own, driven by pygls's client."""

import asyncio

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from commandline import DLG
from dlgkit_dsl.files import GRAMMARS

SPEC = """\
dialogue bot
use "shared.dlg"
table venues: "venues.csv"
slot size: small | "extra large"
slot time: time  # a name, then a keyword
slot venue: row of venues
subtask main
  collect size, time, name
  offer venue
  say "😀 {size}!" when size is small
"""


class Editor:
    def __init__(self, runner, folder):
        self.folder, self._runner = folder, runner
        self._client = LanguageClient("editor", "1")
        self._published = asyncio.Queue()
        self._client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self._published.put_nowait(params)
        )
        self._wait(self._client.start_io(DLG, "lsp"))
        self.capabilities = self.ask(
            "initialize", types.InitializeParams(types.ClientCapabilities())
        ).capabilities
        self.tell("initialized", types.InitializedParams())

    def _wait(self, awaitable):
        return self._runner.run(asyncio.wait_for(awaitable, 15))

    def ask(self, method, params):
        async def request():
            return await self._client.protocol.send_request_async(method, params)

        return self._wait(request())

    def tell(self, method, params):
        async def notify():
            self._client.protocol.notify(method, params)

        self._wait(notify())

    def document(self, name="bot.dlg"):
        return types.TextDocumentIdentifier((self.folder / name).as_uri())

    def open(self, text, name="bot.dlg"):
        item = types.TextDocumentItem(self.document(name).uri, "dlg", 1, text)
        self.tell(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))

    def type(self, text, name="bot.dlg"):
        document = types.VersionedTextDocumentIdentifier(uri=self.document(name).uri, version=2)
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.tell(types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams(document, changes))

    def close(self, name):
        self.tell(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(self.document(name)))

    def diagnostics_become(self, count, name="bot.dlg"):
        """Waits for a report of that many, past any that an earlier edit caused."""
        while True:
            report = self._wait(self._published.get())
            if report.uri == self.document(name).uri and len(report.diagnostics) == count:
                return report.diagnostics

    def cursor(self, marked):
        """Type a text, and put the cursor at its ‸."""
        self.type(marked.replace("‸", ""))
        *above, row = marked.partition("‸")[0].split("\n")
        return self.document(), types.Position(len(above), len(row.encode("utf-16-le")) // 2)

    def quit(self):
        self.ask("shutdown", None)
        self.tell("exit", None)
        self._wait(self._client.stop())


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my project").resolve()
    (folder / "venues.csv").write_text("name,area\nOlive,north\n")
    (folder / "shared.dlg").write_text("slot name: text\n")
    with asyncio.Runner() as runner:
        editor = Editor(runner, folder)
        editor.open(SPEC)
        yield editor
        editor.quit()


def test_diagnostics_come_and_go_as_you_type(editor):
    editor.type(SPEC.replace("{size}", "{sise}").replace("\n", "\r\n"))
    (found,) = editor.diagnostics_become(1)
    assert (found.message, found.severity) == ("There is no slot called `sise`.\nDid you mean `size`?", 1)
    assert str(found.range) == "9:11-9:15"  # The emoji is two UTF-16 units.
    editor.type(SPEC)
    assert not editor.diagnostics_become(0)


def test_warnings_follow_after_a_pause_and_go_when_mended(editor):
    editor.type(SPEC + "type spare: a | b\n")
    (found,) = editor.diagnostics_become(1)
    assert found.message.startswith("The type `spare` is never used.")
    editor.type(SPEC)
    assert not editor.diagnostics_become(0)


def test_an_unsaved_edit_to_a_used_file_is_seen_in_its_spec(editor):
    editor.type(SPEC)
    editor.open("slot name: text\nslot size: text\n", "shared.dlg")
    (found,) = editor.diagnostics_become(1)
    assert found.related_information[0].location.uri == editor.document("shared.dlg").uri
    assert not editor.diagnostics_become(0, "shared.dlg")
    editor.close("shared.dlg")
    assert not editor.diagnostics_become(0)


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ("sl‸", {"slot", "subtask"}, {"collect", "size"}),
        ("  ‸", {"collect", "say"}, {"slot", "compete"}),
        ("  collect size\n    ‸", {"compete", "never"}, {"collect"}),
        ("  collect size, n‸", {"name", "time"}, {"venues", "when"}),
        ("  do ‸", {"main"}, {"size"}),
        ("  stop when size is ‸", {"small", '"extra large"', "not"}, {"low"}),
        ("  stop when venues is not ‸", {"few", "stale"}, {"small"}),
        ("  stop when venue.‸", {"area", "status"}, {"size"}),
        ('  say "😀 {‸', {"size"}, {"main"}),
        ('  say "At {venue.‸}."', {"area"}, {"status"}),
        ('  say "At ‸"', set(), {"size", "when"}),
        ("slot area: ‸", {"number", "venues"}, {"size"}),
        ("slot area: ‸", {"money", "phone", "address"}, {"today"}),
        ("item tea: size\nslot tray: many ‸", {"tea"}, {"size"}),
        ("item tea: ‸", {"size"}, {"main"}),
        ('table more: "venues.csv"\n  tell ‸', {"area"}, {"size"}),
        ("region ‸", {"GB", "BR"}, {"size"}),
        ('timezone "‸', {"Europe/London"}, {"EST"}),
        ("slot tip: money ‸", {"GBP", "BRL"}, {"phone"}),
        ("slot size: small | large\n  default ‸", {"small", "nothing"}, {"main"}),
        ("  set size to ‸", {"small", "metadata"}, {"main"}),
        ("  hand over when ‸", {"today", "metadata"}, {"small"}),
        ("phrase ‸", {"go_ahead"}, {"size"}),
        ("user caller\n  ‸", {"obey", "with"}, {"size"}),
    ],
)
def test_completion(editor, typed, offered, not_offered):
    items = editor.ask(types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams(*editor.cursor(SPEC + typed)))
    labels = {item.label for item in items}
    assert labels >= offered
    assert labels.isdisjoint(not_offered)


@pytest.mark.parametrize(
    ("marked", "file", "extent"),
    [
        ("{si‸ze}", "bot.dlg", "3:5-3:9"),
        ("of venues‸", "bot.dlg", "2:6-2:12"),
        ("time, ‸name", "shared.dlg", "0:5-0:9"),
        ('"venues‸.csv"', "venues.csv", "0:0-0:0"),
    ],
)
def test_go_to_definition(editor, marked, file, extent):
    cursor = editor.cursor(SPEC.replace(marked.replace("‸", ""), marked))
    location = editor.ask(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams(*cursor))
    assert (location.uri, str(location.range)) == (editor.document(file).uri, extent)


def test_a_hook_is_found_in_its_python_file_and_a_keyword_is_no_name(editor):
    (editor.folder / "bot.py").write_text("import os\n\nasync def price(without): ...\n")
    spec = 'dialogue bot\nhooks "bot.py"\nslot without: text\nsubtask main\n  call price without asking\n'

    def definition(word):
        cursor = editor.cursor(spec.replace(f"{word} ", f"{word}‸ "))
        return editor.ask(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams(*cursor))

    location = definition("price")
    assert (location.uri, str(location.range)) == (editor.document("bot.py").uri, "2:10-2:15")
    assert definition("without") is None


def test_a_built_in_kind_is_found_in_its_library(editor):
    cursor = editor.cursor("dialogue home\nuse appliances\ndevice lamp: li‸ght\n")
    location = editor.ask(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams(*cursor))
    assert location.uri == (GRAMMARS / "appliances.dlg").as_uri()


def test_formatting(editor):
    params = types.DocumentFormattingParams(editor.document(), types.FormattingOptions(8, False))
    editor.type(SPEC.replace("\n  ", "\n\t").rstrip())
    (edit,) = editor.ask(types.TEXT_DOCUMENT_FORMATTING, params)
    assert (edit.new_text, str(edit.range)) == (SPEC, "0:0-9:36")
    editor.type("slot  a")
    assert not editor.ask(types.TEXT_DOCUMENT_FORMATTING, params)


def test_a_file_that_is_not_open_is_read_from_disk(editor):
    (editor.folder / "closed.dlg").write_text("slot  a: text\n")
    options, start = types.FormattingOptions(2, True), types.Position(0, 0)
    for name, edits in (("closed.dlg", ["slot a: text\n"]), ("missing.dlg", [])):
        document = editor.document(name)
        found = editor.ask(types.TEXT_DOCUMENT_FORMATTING, types.DocumentFormattingParams(document, options))
        assert [edit.new_text for edit in found] == edits
        assert editor.ask(types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams(document, start))
        assert editor.ask(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams(document, start)) is None
        colours = editor.ask(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensParams(document))
        assert bool(colours.data) == bool(edits)


def test_colours(editor):
    editor.type(SPEC + "slot phone: phone")
    params = types.SemanticTokensParams(editor.document())
    data = editor.ask(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, params).data
    legend, rows = (
        editor.capabilities.semantic_tokens_provider.legend.token_types,
        f"{SPEC}slot phone: phone".split("\n"),
    )
    coloured, line, column = [[] for _ in rows], 0, 0
    for lines, offset, length, colour in zip(*(data[field::5] for field in range(4)), strict=True):
        line, column = line + lines, offset + (0 if lines else column)
        text = rows[line].encode("utf-16-le")[2 * column : 2 * (column + length)].decode("utf-16-le")
        coloured[line].append(f"{text}={legend[colour]}")
    assert " ".join(coloured[4]) == (
        "slot=keyword time=variable :=operator time=keyword # a name, then a keyword=comment"
    )
    assert " ".join(coloured[10]) == "slot=keyword phone=variable :=operator phone=keyword"
    assert " ".join(coloured[9]) == (
        'say=keyword "😀 {=string size=variable }!"=string '
        "when=keyword size=variable is=keyword small=enumMember"
    )
