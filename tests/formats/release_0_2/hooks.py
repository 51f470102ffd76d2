def price(basket, tip):
    return {"total": sum(3 * item["quantity"] for item in basket) + tip}


def place(basket, mobile, price, key, transcript):
    assert mobile == "+442079460018"
    assert price["total"] > 3
    assert key
    assert ("user", "order") in transcript
    return {"number": 41}
