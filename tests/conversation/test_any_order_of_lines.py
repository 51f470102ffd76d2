"""Whatever is said in whatever order, to a spec that uses everything, with hooks that misbehave."""

from random import Random

import pytest

import dlgkit
from scripted import NOW, load

SPEC = """
    patience 4
    table boats: call fleet like "boats.csv"
    slot lake: north | south | west
      allow any
    slot boat: row of boats
    slot crew: number 1..6
      cue "_ people"
    slot day: date
    slot skipper: yesno
      cue "skipper"
      when crew > 3
    slot gear: many rods | cooler
      default nothing
    slot name: text
      cue "my name is"
      keep
    slot pin: pattern "[0-9]{4}"
      secret
    check crew < 6 or lake is north else "Six is too many there."
    subtask details
      collect crew, day, skipper, gear, name
        compete plain, open, guided
    subtask hire
      on "hire"
      collect lake
      query boats by lake
      offer boat
      do details
      call charter
      say "Hired {boat}."
    subtask pay
      on "pay"
      collect day, name
      confirm "Pay for {day}, {name}?"
      collect pin
      call charge
    subtask hours
      on "opening hours"
      say "Dawn to dusk."
    subtask human
      on gave_up
      say "Ring us."
"""
BOATS = [{"name": f"Heron {n}", "lake": "north" if n < 7 else "south", "price": n * 10} for n in range(8)]
LINES = (
    "hire|pay|opening hours|yes|yes|yes|yes|no|no|north|south|west|any|the first|2|5 people|6 people|40|"
    "tomorrow|Friday|not Friday|with a skipper|rods|no rods|my name is Kim|Lou|4711|help|repeat|skip|more|"
    "cancel|start over|zxqv|the day|change the boat|the gear|what's the price?|yes but|nothing|thanks||"
    "hire north for 2 people tomorrow|pay Friday"
)


class Marina:
    def __init__(self):
        self.random = Random()
        self.calls = []

    def misbehave(self, *slots):
        draw = self.random.random()
        if draw < 0.1:
            raise OSError("down")
        if draw < 0.3:
            raise dlgkit.Refuse("No.", *self.random.sample(slots, self.random.randrange(len(slots) + 1)))

    def fleet(self):
        self.misbehave()
        return BOATS

    def charter(self, boat, crew, day, name):
        self.calls.append(("hire", {"boat": boat, "crew": crew, "day": day, "name": name}))
        self.misbehave("boat", "crew", "gear")

    def charge(self, day, name, pin):
        assert pin == "4711"
        self.calls.append(("pay", {"day": day, "name": name}))
        self.misbehave("pin", "day")


@pytest.fixture
def marina(tmp_path):
    (tmp_path / "boats.csv").write_text("name,lake,price\nHeron,north,10\nGrebe,south,20\n")
    return Marina()


def test_a_hook_gets_only_what_was_agreed_to(tmp_path, marina, caplog):
    bot = load(tmp_path, SPEC, fleet=marina.fleet, charter=marina.charter, charge=marina.charge)
    calls = 0
    for seed in range(60):
        random, chat, agreed, transcript = Random(seed), bot.start(now=NOW), {}, []
        marina.random.seed(seed)
        while chat.status == "open" and len(transcript) < 120:
            reply = chat.reply
            assert reply.text, transcript
            helpful = ["4711"] if reply.secret else reply.choices or ["tomorrow, 2 people", "Kim"]
            line = random.choice(LINES.split("|") if random.random() < 0.5 else helpful)
            if line == "yes" and reply.kind in ("go_ahead", "read_back"):
                agreed[chat.view().task] = reply.reading
            elif not reply.secret:  # a yes outlives only the question for the secret that follows it
                agreed.pop(chat.view().task, None)
            chat = bot.resume(chat.dump(), now=NOW) if seed % 2 else chat
            transcript += [line, chat.send(line).text]
            while marina.calls:
                calls, (task, given) = calls + 1, marina.calls.pop()
                assert given.items() <= agreed.get(task, {}).items(), transcript
                if not chat.reply.secret:  # a yes is used up, unless it was only the secret that was refused
                    del agreed[task]
    assert calls > 25
    assert "AssertionError" not in caplog.text
