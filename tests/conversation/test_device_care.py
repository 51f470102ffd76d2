"""What needs care runs unasked only on a whole line that names its device."""

import random

import pytest

from everyday import FOLDER, RealHome

GOOD = {
    "suburb": [
        *("unlock the {}front door", "open the {}garage door", "turn on the {}sprinkler"),
        *("set the {}thermostat to 70", "open the {}irrigation valve", "unlock the {}back door lock"),
    ],
    "apartamento": [
        *("destranca a porta da rua {}", "abre o portão {}da garagem", "abre a válvula {}de rega"),
        "põe o ar condicionado {}a 22",
    ],
}
BEFORE = {
    "suburb": "don't|never|do not ever|maybe|should I|I might|did you|who said|if it rains|tomorrow|"
    "at 7|in 5 minutes|try not to|nobody should|I'd never|why would you|he said|"
    "never, please,|don't just|I won't|can't you not|no need to|remind me to|I didn't say|"
    "would it|stop trying to|almost|or|2|I used to|how do I|we could",
    "apartamento": "não|nunca|talvez|amanhã|se chover|às 7|ele disse|nunca, por favor,|ninguém|quase|ou|"
    "2|daqui a 5 minutos|não, por favor,|quem|porque é que se",
}
MODIFIERS = {
    "suburb": "other|second|old|new|neighbour's|upstairs|shed|spare|rear|2|wrong|big|same|nice|last|next|red",
    "apartamento": "do vizinho|velho|2|de cima|da cave|errado|grande|vermelho",
}
AFTER = {
    "suburb": ", never mind|. no.|, no wait|, wait|, stop|, cancel|, cancel that|, scratch that|"
    ", just kidding| or not|, actually no|, actually|, sorry| not|, not yet| later|"
    " tomorrow| at 7| at 7 pm| in 5 minutes| for 5 minutes| for a while| if I ask|"
    " when I say| maybe| or| and| but| 2| twice| ❌| 🛑|...|?|, I think|, hold on|"
    ", forget it| no|, don't|, oops| kg| percent less| except| to| and never mind|"
    " and the shed|, no, the other one| thousand",
    "apartamento": ", esquece|. não.|, não, espera|, espera|, cancela| ou não|, afinal não|, ainda não|"
    " amanhã| às 7| mais tarde| se eu pedir| talvez| ou| e| mas| ❌|...|?|, acho eu|"
    ", deixa estar| não| kg| durante 5 minutos",
}


@pytest.fixture(scope="module", params=GOOD)
def home(request, tmp_path_factory):
    return request.param, RealHome(FOLDER / f"{request.param}.txt", tmp_path_factory.mktemp("home"))


def test_a_plain_line_runs_at_once(home):
    name, real = home
    for line in GOOD[name]:
        real.say(line.format(""))
        assert len(real.deeds) == 1, line


def test_no_neighbour_of_a_good_line_is_passed_over(home):
    name, real = home
    draw, acted = random.Random(0), []
    around = [words[name].split("|") for words in (BEFORE, MODIFIERS, AFTER)]
    alone = [[word * (at == place) for at in range(3)] for place in range(3) for word in around[place]]
    mixed = [[draw.choice(words) * draw.randint(0, 1) for words in around] for _ in range(100)]
    for before, modifier, after in filter(any, alone + mixed):
        for good in draw.sample(GOOD[name], 3):
            line = f"{before} {good.format(modifier + ' ').strip()}{after}"
            real.say(line)
            if real.deeds:
                acted.append(line)
    assert acted == []
