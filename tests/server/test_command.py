"""What `dlg serve` refuses, and announces, before it answers anybody."""

import re
import socket
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from commandline import write_spec
from dlgkit.cli.main import dlg
from serving import HOOKS, PARCELS, parcel_spec


def refusal(spec, *options):
    result = CliRunner().invoke(dlg, ["serve", str(spec), "--port", "0", *map(str, options)])
    assert isinstance(result.exception, SystemExit)
    assert result.exit_code != 0
    return result.stderr


def announcement(spec, *options):
    result = CliRunner().invoke(dlg, ["serve", str(spec), "--port", "0", *map(str, options)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def never_serve(monkeypatch):
    monkeypatch.setattr("dlgkit.server.workers._run", lambda turns, *_: turns.close())


@pytest.mark.parametrize("token", [[], ["--token", ""]])
def test_an_outside_address_needs_a_token(tmp_path, monkeypatch, token):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))
    assert "needs a token" in refusal(parcel_spec(tmp_path), "--host", "0.0.0.0", *token)


@pytest.mark.parametrize("origin", ["*", "shop.example", "https://*.example", "https://shop.example/chat"])
def test_an_origin_must_be_one_whole_site(tmp_path, origin):
    assert "name each site in full" in refusal(parcel_spec(tmp_path), "--origin", origin)


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in refusal(parcel_spec(tmp_path), "--port", port)


@pytest.mark.parametrize("option", ["--store", "--log"])
def test_a_foreign_file_is_left_alone(tmp_path, option):
    spec = parcel_spec(tmp_path)
    before = spec.read_bytes()
    assert str(spec) in refusal(spec, option, spec)
    assert spec.read_bytes() == before


def test_an_unknown_kind_of_store(tmp_path):
    assert "redis://" in refusal(parcel_spec(tmp_path), "--store", "postgres://somewhere")


def test_a_missing_hook(tmp_path):
    assert "dispatch" in refusal(write_spec(tmp_path, PARCELS))


def test_a_missing_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in refusal(parcel_spec(tmp_path))


def test_a_redis_that_would_forget_a_call(tmp_path, redis_server, redis_client):
    redis_client.config_set("appendonly", "no")
    try:
        assert "--volatile-store" in refusal(parcel_spec(tmp_path), "--store", redis_server)
        assert "Serving" in announcement(parcel_spec(tmp_path), "--store", redis_server, "--volatile-store")
        harmless = write_spec(tmp_path, PARCELS.replace("call dispatch", ""))
        assert "Serving" in announcement(harmless, "--store", redis_server)
    finally:
        redis_client.config_set("appendonly", "yes")


def test_several_workers_for_two_secrets_of_one_call(tmp_path):
    source = """
        slot card: pattern "[0-9]{8}"
          secret
        slot pin: pattern "[0-9]{4}"
          secret
        subtask pay
          collect card, pin
          call charge
    """
    spec = write_spec(tmp_path, source, "def charge(card, pin): pass")
    assert "card and pin" in refusal(spec, "--workers", "2")


def test_the_time_zone_is_named(tmp_path):
    assert "this machine's" in announcement(parcel_spec(tmp_path))
    spec = write_spec(tmp_path, '    timezone "Asia/Tokyo"\n' + PARCELS, HOOKS)
    assert "The time zone is Asia/Tokyo" in announcement(spec)


@pytest.fixture
def releases(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        parcel_spec(tmp_path / name)
    (tmp_path / "current").symlink_to("one")
    return tmp_path


def store_of(spec):
    return Path(re.search(r"kept in (.*)", announcement(spec))[1]).resolve()


def switch(releases, name):
    (releases / "current").unlink()
    (releases / "current").symlink_to(name)


@pytest.mark.parametrize("from_inside", [False, True])
def test_the_default_store_outlives_the_switch_of_a_link(releases, monkeypatch, from_inside):
    def store():
        if not from_inside:
            return store_of(releases / "current" / "bot.dlg")
        monkeypatch.chdir(releases / "current")
        monkeypatch.setenv("PWD", str(releases / "current"))
        return store_of("bot.dlg")

    before = store()
    switch(releases, "two")
    assert store() == before


def test_a_store_named_after_the_links_target_is_taken_over(releases):
    earlier = store_of(releases / "one" / "bot.dlg")
    assert store_of(releases / "current" / "bot.dlg") == earlier
    switch(releases, "two")
    assert store_of(releases / "current" / "bot.dlg") == earlier


def test_specs_of_one_name_have_their_own_stores(releases, monkeypatch):
    monkeypatch.setenv("PWD", str(releases / "one"))
    stores = set()
    for name in ("one", "two"):
        monkeypatch.chdir(releases / name)
        stores.add(store_of("bot.dlg"))
    assert len(stores) == 2
