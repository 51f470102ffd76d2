import pytest

from scripted import FERRY, Caller, load


@pytest.fixture(params=[False, True], ids=["live", "saved"])
def ring(request, tmp_path):
    """Start talking to a spec. Each test runs twice: in memory, and through a dump on every turn."""
    return lambda source, **hooks: Caller(load(tmp_path, source, **hooks), saving=request.param)


@pytest.fixture
def booked():
    return []


@pytest.fixture
def book(booked):
    return lambda origin, destination, day, tickets: booked.append((origin, destination, day, tickets))


@pytest.fixture
def ferry(ring, book):
    return ring(FERRY, book=book)


@pytest.fixture
def ferry_bot(tmp_path, book):
    return load(tmp_path, FERRY, book=book)
