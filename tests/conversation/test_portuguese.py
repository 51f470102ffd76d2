import datetime as dt

from scripted import FRIDAY

PASTELARIA = """
    language pt
    slot bolo: laranja | chocolate | "pão de ló"
    slot fatias: number 1..12
    slot dia: date
    slot hora: time 08:00..19:00
    subtask encomenda
      collect bolo, fatias, dia, hora
      call encomendar
      say "Fica para {dia}."
"""


def test_a_whole_conversation_with_a_correction(ring, booked):
    shop = ring(PASTELARIA, encomendar=lambda **values: booked.append(values))
    assert shop.last.startswith("Que bolo?")
    shop.say("quero pao de lo").answer("fatias", "seis").answer("dia", "amanhã").answer(
        "hora", "às três e meia"
    )
    shop.at_go_ahead().say("não, na sexta-feira").go_ahead()
    assert booked == [{"bolo": "pão de ló", "fatias": 6, "dia": FRIDAY, "hora": dt.time(15, 30)}]
    assert "12 de março" in shop.last


def test_the_words_that_the_bot_suggests_work(ring):
    shop = ring(PASTELARIA, encomendar=lambda: None).say("laranja", "ajuda")
    assert all(f"“{word}”" in shop.last for word in ("repetir", "recomeçar", "cancelar"))
    assert shop.say("repetir").last == shop.replies[-2]
    assert shop.say("recomeçar").values == {}
    assert shop.say("cancelar").chat.status == "cancelled"
