"""The chat page in Chromium. Set DLG_SCREENSHOTS to a folder to keep a picture of each state."""

import contextlib
import http.server
import os
import re
import shutil
import sqlite3
import subprocess
import threading
import wave
from pathlib import Path

import pytest

from commandline import write_spec
from scripted import without_ids
from serving import Server, wait_until

pytestmark = pytest.mark.real

INN = """
    table rooms: "rooms.csv"
      tell view, price
    slot nights: number 1..9
      ask "How many nights?"
    slot suite: row of rooms
      label "{suite.name}"
      ask "Which room would you like?"
    slot day: date
    slot code: pattern "[0-9]{4}"
      ask "What is your member's code?"
      secret
    subtask stay
      on "book a room"
      collect nights
      offer suite
      confirm "That's {nights} nights in the {suite}. Shall I book it?"
      collect code
      call reserve
      say "Booked, for {reserve.zone}."
    subtask leave
      on "check out"
      collect day
    subtask person
      on "speak to a person"
      hand over
"""
HOOKS = """
    import time
    from pathlib import Path

    HERE = Path(__file__).parent

    def reserve(metadata, code):
        with (HERE / "calls").open("a") as calls:
            calls.write(code + "\\n")
        deadline = time.monotonic() + 30
        while (HERE / "hold").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return {"zone": metadata["timezone"]}
"""
ROOMS = "name,view,price,cost\nHarbour,sea,140,60\n<b>Lookout</b>,sea,95,40\nOrchard,garden,110,50\n"
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as driver:
        yield driver


def launch(playwright, *arguments):
    program = shutil.which("chromium")
    assert program, "Chromium is not on the PATH."
    return playwright.chromium.launch(executable_path=program, args=[*QUIET, *arguments])


@pytest.fixture(scope="module")
def browser(playwright):
    with launch(playwright) as launched:
        yield launched


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "rooms.csv").write_text(ROOMS)
    return write_spec(tmp_path, INN, HOOKS)


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(spec, *options):
        servers.append(Server(spec, "--store", tmp_path / "store", *options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


class Visitor:
    def __init__(self, browser, url, **options):
        self.page = browser.new_context(**{"viewport": {"width": 900, "height": 680}} | options).new_page()
        self.page.set_default_timeout(60_000)
        self.frame, self.errors, self.hosts = self.page, [], set()
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.hosts.add(request.url.split("/")[2]))
        self.page.goto(url)

    @property
    def bubbles(self):
        return self.frame.locator("#log .bubble").all_text_contents()

    def sees(self, text, where="#log .bubble >> nth=-1"):
        from playwright.sync_api import expect

        expect(self.frame.locator(where)).to_contain_text(text)
        assert not self.errors
        return self

    def types(self, line):
        self.frame.locator("#line").fill(line)
        self.frame.locator("#line").press("Enter")
        return self

    def clicks(self, name):
        self.frame.get_by_role("button", name=name).first.click()
        return self

    def reaches_the_code(self):
        self.sees("What can I do").types("book a room for 2 nights").sees("Which room").clicks("Harbour")
        return self.sees("Shall I book it?").clicks("yes").sees("member's code")

    def poses(self, name):
        if folder := os.environ.get("DLG_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")
        return self


def url_of(server):
    return f"http://127.0.0.1:{server.port}/"


def test_a_booking_by_buttons_and_cards(browser, serve, spec):
    server = serve(spec)
    visitor = (
        Visitor(browser, url_of(server), timezone_id="Asia/Tokyo").sees("What can I do").poses("opening")
    )
    visitor.clicks("book a room").sees("How many nights?").types("<img src=x onerror=alert(x)>").sees("Sorry")
    visitor.types("two").sees("Which room").sees("<b>Lookout</b>view: sea price: 95", ".card >> nth=1").poses(
        "cards"
    )
    assert visitor.page.locator("main img, main b").count() == 0
    assert visitor.bubbles[-2:] == ["Assistant: I found 3:", "Assistant: Which room would you like?"]

    visitor.clicks("Orchard").sees("Shall I book it?").clicks("yes").sees("member's code")
    assert visitor.page.locator(".card:disabled").count() == 3
    visitor.page.locator("#line").fill("2468")
    assert visitor.poses("secret").page.locator("#line").get_attribute("type") == "password"
    visitor.types("2468").sees("Booked, for Asia/Tokyo.")
    stored = without_ids(visitor.page.evaluate("JSON.stringify(sessionStorage)"))
    assert "2468" not in visitor.page.content() + stored
    assert visitor.hosts == {f"127.0.0.1:{server.port}"}

    visitor.types("bye").sees("has ended", "#state").poses("ended").clicks("Start again").sees(
        "What can I do"
    )
    visitor.types("speak to a person").sees("passed to a person", "#state").poses("handed_over")
    assert visitor.page.locator("#composer").is_hidden()


def test_a_reload_loses_nothing_and_repeats_no_call(browser, serve, spec, tmp_path):
    visitor = Visitor(browser, url_of(serve(spec))).reaches_the_code()
    before = visitor.bubbles
    visitor.page.reload()
    visitor.page.locator("#line[type=password]").wait_for()
    assert visitor.sees("member's code").bubbles == before

    (tmp_path / "hold").touch()
    visitor.types("2468").page.locator("#working").wait_for()
    wait_until((tmp_path / "calls").exists)
    visitor.poses("working").page.reload()
    (tmp_path / "hold").unlink()
    visitor.sees("Booked")
    assert (tmp_path / "calls").read_text() == "2468\n"


def test_a_lost_answer_is_fetched_again_with_the_same_id(browser, serve, spec, tmp_path):
    visitor, sent = Visitor(browser, url_of(serve(spec))).reaches_the_code(), []

    def lose_the_answer(route):
        sent.append(route.request.post_data_json["message_id"])
        route.fetch()
        route.abort()

    visitor.page.route("**/page/message*", lose_the_answer)
    visitor.types("2468").sees("can't reach the server", "#state").poses("away").clicks("Try now")
    while len(sent) < 2:
        visitor.page.wait_for_timeout(50)
    visitor.page.unroute_all(behavior="wait")
    visitor.sees("Booked")
    assert (len(set(sent)), (tmp_path / "calls").read_text()) == (1, "2468\n")


def test_by_keyboard_alone_on_a_dark_phone(browser, serve, spec):
    phone = {"viewport": {"width": 360, "height": 640}, "color_scheme": "dark"}
    visitor = Visitor(browser, url_of(serve(spec)), **phone).sees("What can I do")
    keys = visitor.page.keyboard
    keys.type("book a room for 3 nights\n")
    visitor.sees("Which room").poses("phone_dark")
    keys.press("Shift+Tab")
    keys.press("Enter")
    visitor.sees("3 nights in the Orchard")
    keys.type("yes\n")
    visitor.sees("member's code")
    assert visitor.page.evaluate("document.documentElement.scrollWidth") == 360

    heard = visitor.page.locator("main").aria_snapshot()
    assert all(it in heard for it in ("log:", "You: yes", "Assistant:", 'button "Send"', "is hidden"))


def test_only_the_bots_own_web_addresses_are_links(browser, serve, tmp_path):
    source = 'slot note: text\nsubtask all\n  say "See https://inn.example/map?a=1&b=2."\n  collect note\n'
    visitor = Visitor(browser, url_of(serve(write_spec(tmp_path, source + '  confirm "Post {note}"\n'))))
    visitor.sees("See").types("https://other.example/").sees("Post https://other.example/")
    links = [link.get_attribute("href") for link in visitor.page.get_by_role("link").all()]
    assert links == ["https://inn.example/map?a=1&b=2"]


def test_a_secret_is_no_other_value_once_its_conversation_has_expired(browser, serve, tmp_path):
    source = """
        slot amount: number 1..5000
        slot pin: pattern "[0-9]{4}"
          secret
        subtask pay
          collect amount
          confirm "Send {amount}?"
          collect pin
    """
    visitor = Visitor(browser, url_of(serve(write_spec(tmp_path, source))))
    visitor.sees("amount").types("20").sees("Send 20?").clicks("yes").sees("pin")
    with contextlib.closing(sqlite3.connect(tmp_path / "store")) as store, store:
        store.execute("UPDATE conversations SET expires = 0")
    visitor.types("2468").sees("New conversation", ".divider")
    assert "2468" not in visitor.sees("amount").page.content()


def test_the_page_speaks_the_bots_language(browser, serve, tmp_path):
    spec = write_spec(tmp_path, "language pt\nslot dia: date\nsubtask tudo\n  collect dia\n")
    page = Visitor(browser, url_of(serve(spec))).sees("Recomeçar", "#restart").page
    assert page.evaluate("document.documentElement.lang") == "pt"


def test_the_inspector_shows_the_policy_at_work(browser, serve, spec):
    visitor = Visitor(browser, url_of(serve(spec, "--inspect")), viewport={"width": 1200, "height": 680})
    visitor.sees("What can I do").types("book a room for 2 nights").sees("Which room")
    visitor.sees(re.compile(r"nights2(high|confirmed).*chose present"), "aside").poses("inspect")


def test_one_line_puts_it_on_another_site(browser, serve, spec):
    class Site(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<h1>The Inn</h1><script src="{url_of(bot)}widget.js" async></script>'.encode())

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://localhost:{site.server_port}"
        bot = serve(spec, "--public", "--origin", origin)
        assert bot.port
        visitor = Visitor(browser, origin).clicks("Chat with us")
        visitor.frame = visitor.page.frame_locator("iframe")
        visitor.sees("What can I do").clicks("book a room").sees("How many nights?").poses("embedded")
        visitor.frame.locator("#line").press("Escape")
        visitor.page.locator("iframe").wait_for(state="hidden")
        site.shutdown()


TAXI = """
    slot destination: airport | station | harbour
      ask "Where to?"
    slot passengers: number 1..6
    subtask ride
      collect destination, passengers
      confirm "To the {destination}, for {passengers}. Shall I go ahead?"
      call dispatch
      say "A car is on its way."
"""
DISPATCH = """
    from pathlib import Path

    def dispatch(destination, passengers):
        Path(__file__).with_name("calls").write_text(f"{destination} {passengers}")
"""
# In place of the browser's voice, which is still saying the first go-ahead when the caller answers it.
SLOW_SPEAKER = """() => {
    let speaking = false;
    window.spoken = [];
    Object.defineProperty(speechSynthesis, "speaking", { get: () => speaking });
    speechSynthesis.cancel = () => (speaking = false);
    speechSynthesis.speak = ({ text }) => {
        speaking = text.includes("go ahead") && !spoken.some((earlier) => earlier.includes("go ahead"));
        spoken.push(text);
    };
}"""


def record(path, lines):
    """A synthesiser's voice, with a pause after each line for the bot to answer in."""
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, 22_050, 0, "NONE", ""))
        for line in lines:
            spoken = subprocess.run(
                ["espeak-ng", "-s", "140", "--stdout", line], capture_output=True, check=True
            )
            recording.writeframes(bytes(2 * 22_050) + spoken.stdout[44:] + bytes(2 * 22_050 * 4))


def test_a_whole_booking_by_voice(playwright, serve, tmp_path):
    # The recording plays in a loop, so a line that came too soon for the bot comes round again.
    record(tmp_path / "caller.wav", ["The airport, for three passengers.", *["Yes, please."] * 3])
    server = serve(write_spec(tmp_path, TAXI, DISPATCH), "--voice")
    microphone = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={tmp_path}/caller.wav",
    ]
    with launch(playwright, "--use-fake-ui-for-media-stream", *microphone) as browser:
        visitor = Visitor(browser, url_of(server)).sees("Where to?")
        visitor.page.evaluate(SLOW_SPEAKER)
        visitor.clicks("Talk by voice").sees("airport", "#log")
        visitor.sees("Shall I go ahead?", "#log").poses("voice")
        visitor.sees("A car is on its way.")
        spoken = visitor.page.evaluate("spoken")
    assert spoken[-1] == "A car is on its way."
    assert sum("Shall I go ahead?" in reply for reply in spoken) >= 2, "a yes over the question was taken"
    assert (tmp_path / "calls").read_text() == "airport 3"

    headers = {"X-Visitor": "a" * 32}
    assert server.request(bytes(500_000), path="/page/speech", headers=headers)[0] == 413
    opening = server.request({"message": ""}, path="/page/message", headers=headers)[1]
    noise = server.request(bytes(32_000), path="/page/speech", headers=headers)[1]
    assert (noise["heard"], noise["turn"]) == ("", opening["turn"])
