import pytest

from nlu.bots import COMBOIO, FRIDAY, cases, hear, understand

VALUES = """
    quero ir de Lisboa para o Porto amanhã às 9 -> @comprar? destino=Porto dia=06-11 hora=09:00 origem=Lisboa
    do rio de janeiro pra sao paulo, duas pessoas -> destino=São Paulo lugares=2 origem=Rio de Janeiro
    comprar um bilhete para evora -> @comprar destino=Évora
    queria reservar para 3 na sexta -> @comprar dia=06-11 lugares=3
    uma pessoa, em turistica -> classe=turística lugares=1
    origem :: coinbra -> origem=Coimbra
    origem :: saio de Braga -> origem=Braga
    lugares :: um -> lugares=1
    lugares :: só eu -> lugares=1
    lugares :: somos quatro -> lugares=4
    lugares :: eu e a minha mulher -> lugares=2
    lugares :: eu e mais dois -> lugares=3
    lugares :: vinte e um -> invalid lugares
    lugares :: um momento -> /wait
    lugares :: tenho uma dúvida ->
    classe :: executiva -> classe=executivo
    classe :: tanto faz -> classe=any
    classe :: qualquer uma -> classe=any
    dia :: a classe não importa -> classe=any
    classe :: qualquer uma menos conforto -> not classe=conforto
    com bicicleta -> bicicleta=True
    sem bicicleta -> bicicleta=False
    não levo bicicleta -> bicicleta=False
    bicicleta :: não -> bicicleta=False
    bicicleta :: levo sim -> bicicleta=True
    duas refeições e um jornal -> extras=refeição+jornal
    tira o jornal -> not extras=jornal
    não quero a almofada -> not extras=almofada
    só o jornal -> extras:=jornal
    extras :: nada -> extras:=
    em nome de Ana de Sá, para amanhã -> dia=06-11 nome=Ana de Sá
    nome :: Domingos Sexta -> nome=Domingos Sexta
    dia :: segunda não, terça -> dia=06-15 not dia=06-14
    dia :: na sexta, não no sábado -> dia=06-11 not dia=06-12
    dia :: não posso na segunda -> not dia=06-14
    dia :: sábado não dá -> not dia=06-12
    dia :: a que horas chega ao Porto? ->
    dia :: pode ser amanhã? -> dia=06-11
    cancelar a reserva -> @anular
    não quero comprar -> no
    deixa pra lá -> /cancel
    esquece -> /cancel
    vamos começar de novo -> /restart
    pode repetir? -> /repeat
    não percebi -> /help
    bom dia -> /greeting
    obrigada, tchau -> /goodbye
"""
DATES = """
    hoje -> 06-10
    amanha -> 06-11
    depois de amanhã -> 06-12
    segunda -> 06-14
    na quarta-feira -> 06-16
    6ª feira -> 06-11
    na próxima terça -> 06-15
    sábado que vem -> 06-12
    sexta da semana que vem -> 06-18
    quarta da próxima semana -> 06-16
    dia 15 -> 06-15
    15 -> 06-15
    dia primeiro -> 07-01
    1º de julho -> 07-01
    vinte e cinco de dezembro -> 12-25
    dez de dez -> 12-10
    sábado, 12 de junho de 2027 -> 06-12
    dia 3 do mês que vem -> 07-03
    daqui a duas semanas -> 06-24
    daqui 3 dias -> 06-13
    03/07 -> 07-03
    no fim do mês -> 06-30
    véspera de Natal -> 12-24
"""
TIMES = """
    19h30 -> 19:30
    às 20h -> 20:00
    7h -> 07:00
    8 da noite -> 20:00
    oito e meia da manhã -> 08:30
    às três e um quarto -> 15:15
    nove e vinte -> 09:20
    dez para as oito da noite -> 19:50
    quinze pras nove -> 08:45
    oito menos um quarto -> 07:45
    meio-dia e meia -> 12:30
    meia-noite -> 00:00
    à uma da tarde -> 13:00
    uma e meia -> 13:30
    pelas 14 horas -> 14:00
    daqui a meia hora -> 09:30
"""
TRIP = {"origem": "Lisboa", "destino": "Porto", "dia": FRIDAY, "lugares": 2}
ANSWERS = """
    sim -> yes
    Sim, por favor -> yes
    está certo -> yes
    tá bom -> yes
    isso -> yes
    é isso mesmo -> yes
    pode ser -> yes
    claro que sim -> yes
    perfeito, obrigado -> yes
    beleza -> yes
    não há problema -> yes
    não -> no
    nao obrigado -> no
    não está certo -> no
    está errado -> no
    claro que não -> no
    não é isso -> no
    não quero -> no
    não pode ser -> no
    quero não -> no
    não confirmo -> no
    não sei ->
    talvez ->
    bom dia -> /greeting
    está certo? ->
    sim, mas é caro -> hedged
    sim, mas não amanhã -> no hedged not dia=06-11
    não, três -> no lugares=3
    não sábado -> no dia=06-12
    não, é no sábado -> no dia=06-12
    afinal somos 4 -> no lugares=4
    Braga em vez do Porto -> no destino=Braga not destino=Porto
    muda a origem para Braga -> no origem=Braga
    troca o Porto por Braga -> no destino=Braga not destino=Porto
    a data está errada -> no change dia
    quero mudar o destino -> no change destino
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(VALUES))
def test_values_tasks_and_commands(asking, line, heard):
    assert hear(COMBOIO, line, asking) == heard


@pytest.mark.parametrize(("_", "line", "date"), cases(DATES))
def test_dates(_, line, date):
    assert hear(COMBOIO, line, "dia") == f"dia={date}"


@pytest.mark.parametrize(("_", "line", "time"), cases(TIMES))
def test_times(_, line, time):
    assert hear(COMBOIO, line, "hora") == f"hora={time}"


@pytest.mark.parametrize(("_", "line", "heard"), cases(ANSWERS))
def test_answers_to_a_read_back(_, line, heard):
    assert hear(COMBOIO, line, reading=TRIP) == heard


@pytest.mark.parametrize(
    ("line", "amount"), [("1.250,50 €", 1250.5), ("R$ 30", 30), ("mil e duzentos reais", 1200)]
)
def test_sums_with_a_decimal_comma(line, amount):
    source = "language pt\nslot valor: number\nsubtask tudo\n  collect valor\n"
    assert understand(source, line, "valor").values == {"valor": amount}
