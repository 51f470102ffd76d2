def reserve(suite, user):
    if user == "unlucky":
        raise OSError("the ledger is away")
    return {"code": suite["name"][:2].upper() + "7"}


def bring(extras):
    return {"minutes": 5 * len(extras)}


def charge(account, amount, pin):
    assert pin == "2468"


def free_rooms(beds):
    raise OSError("the line is down")
