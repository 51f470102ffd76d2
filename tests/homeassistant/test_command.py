import os
import subprocess

import pytest
from click.testing import CliRunner

from commandline import DLG, cache_fallback_policy, write_spec
from dlgkit.cli.homeassistant import BUNDLED
from dlgkit.cli.main import dlg
from dlgkit.hierarchy import Policy
from fake_hass import TOKEN


def run(*arguments, token=TOKEN):
    result = CliRunner().invoke(dlg, ["homeassistant", *map(str, arguments)], env={"HASS_TOKEN": token})
    assert result.exit_code == 1
    assert TOKEN not in result.output
    return result.output


def test_chat_talks_to_the_home_in_its_language_and_keeps_no_token(hass, tmp_path):
    hass.language = "pt-BR"
    hass.add("light.teto", "off", "Luz do Teto")
    cache_fallback_policy(BUNDLED / "pt.dlg")
    result = subprocess.run(
        [DLG, "homeassistant", "--chat", "--url", f"{hass.url}/", "--store", tmp_path / "habits"],
        input="liga a luz do teto\n",
        env=os.environ | {"HASS_TOKEN": TOKEN},
        capture_output=True,
        text=True,
        check=True,
    )
    assert hass.calls == [("light.teto", "turn_on", {})]
    assert "Luz do Teto" in result.stdout
    assert "Traceback" not in result.stderr
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "line", "said"),
    [
        ('room study ("cave")', "cave light off", "turned off"),
        ('subtask bins\n  on "bin day"\n  say "Tuesday."', "when is bin day", "Tuesday."),
    ],
)
def test_a_spec_of_only_words_or_only_tasks_runs_the_home_too(
    hass, tmp_path, monkeypatch, source, line, said
):
    monkeypatch.setattr(
        "dlgkit.conversation.bot.cached_policy", lambda hierarchy, _: Policy.fallback(hierarchy)
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.dlg").write_text(f"dialogue mine\n{source}")
    arguments = ["homeassistant", "mine.dlg", "--chat", "--url", hass.url, "--store", "habits"]
    result = CliRunner().invoke(dlg, arguments, f"desk light on\n{line}\n", {"HASS_TOKEN": TOKEN})
    assert hass.calls[0] == ("light.desk", "turn_on", {})
    assert said in result.output


def test_a_missing_wrong_or_weak_token_says_how_to_get_one(hass):
    assert "HASS_TOKEN is not set" in run("--url", hass.url, token="")
    assert "refused the token. In Home Assistant" in run("--url", hass.url, token=f"{TOKEN}x")
    hass.is_admin = False
    assert "administrator" in run("--url", hass.url)


def test_an_address_where_nothing_answers_says_what_to_check(hass):
    hass.stop()
    assert "Check that it is running" in run("--url", hass.url)


@pytest.mark.parametrize("url", ["127.0.0.1:8123", "http://", f"http://me:{TOKEN}@127.0.0.1", "http://[:x"])
def test_what_is_no_address_is_refused_unquoted(url):
    assert "such as http://" in run("--url", url)


def test_a_spec_that_leaves_no_room_for_requests_is_refused(hass, tmp_path):
    spec = write_spec(tmp_path, 'subtask main\n  say "Hello."\n')
    assert "`on` lines" in run(spec, "--url", hass.url)
