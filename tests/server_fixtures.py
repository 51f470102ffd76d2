"""Servers and stores that are stopped after their test."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import redis

from serving import Server, wait_until


@pytest.fixture
def serve():
    started = []

    def start(spec, *options):
        started.append(Server(spec, *options))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture(scope="session")
def redis_server():
    program = shutil.which("redis-server")
    assert program, "redis-server is not on the PATH."
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are too long a path for a socket
        socket = Path(folder, "redis.sock")
        command = [program, "--port", "0", "--unixsocket", socket, "--save", "", "--dir", folder]
        command += ["--appendonly", "yes"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            wait_until(socket.exists)
            yield f"unix://{socket}"
            process.kill()


@pytest.fixture
def redis_client(redis_server):
    with redis.Redis.from_url(redis_server, decode_responses=True) as client:
        client.flushall()
        yield client


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.real)])
def store(request, tmp_path):
    """An empty store of each kind, as `--store` names it."""
    if request.param == "sqlite":
        return str(tmp_path / "store.sqlite")
    request.getfixturevalue("redis_client")
    return request.getfixturevalue("redis_server")
