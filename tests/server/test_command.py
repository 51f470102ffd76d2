"""What `dlg serve` refuses before it answers anybody."""

import socket
import sys

import pytest
from click.testing import CliRunner

from commandline import write_spec
from dlgkit.cli.main import dlg
from serving import PARCELS, parcel_spec


def refusal(spec, *options):
    result = CliRunner().invoke(dlg, ["serve", str(spec), "--port", "0", *map(str, options)])
    assert isinstance(result.exception, SystemExit)
    assert result.exit_code != 0
    return result.stderr


@pytest.fixture(autouse=True)
def never_serve(monkeypatch):
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("it served"))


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
    monkeypatch.delitem(sys.modules, "dlgkit.server.workers", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in refusal(parcel_spec(tmp_path))
