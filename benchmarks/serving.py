"""Turns a second through `dlg serve` on loopback, with every reply checked against its sender's script.

python benchmarks/serving.py [--senders N] [--seconds N] [--workers N] [--store redis://...]
"""

import argparse
import asyncio
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

import dlgkit
from known_conversations import DLG, hooked_spec, large_spec, pizza_spec, script, use_private_folders

REQUEST = (
    b"POST /webhooks/rest/webhook HTTP/1.1\r\nHost: localhost\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%b"
)


async def post(reader, writer, sender, line):
    """A client library would take more of the machine than the server does."""
    body = json.dumps({"sender": sender, "message": line}).encode()
    writer.write(REQUEST % (len(body), body))
    head = await reader.readuntil(b"\r\n\r\n")
    content = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
    return json.loads(content) if head.startswith(b"HTTP/1.1 200") else []


async def talk(port, sender, turns, deadline):
    """Each turn's seconds, and how many replies were lost or were not this sender's."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    seconds, wrong = [], 0
    for line, reply in itertools.cycle(turns):
        if (began := time.perf_counter()) > deadline:
            break
        messages = await post(reader, writer, sender, line)
        seconds.append(time.perf_counter() - began)
        wrong += [(message["recipient_id"], message["text"]) for message in messages] != [(sender, reply)]
    writer.close()
    return seconds, wrong


async def crowd(port, scripts, seconds):
    await talk(port, f"early {time.time()}", scripts[0], time.perf_counter() + 2)  # until the workers are up
    began, run = time.perf_counter(), time.time()
    talks = (talk(port, f"{run} {index}", turns, began + seconds) for index, turns in enumerate(scripts))
    results = await asyncio.gather(*talks)
    return results, time.perf_counter() - began


def measure(spec, senders, options):
    bot = dlgkit.load(spec)
    scripts = [script(bot, seed) for seed in range(senders)]
    command = [DLG, "serve", spec, "--port", "0", "--workers", str(options.workers)]
    command += ["--store", options.store] if options.store else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
            results, elapsed = asyncio.run(crowd(port, scripts, options.seconds))
        finally:
            server.terminate()
    seconds = [each for times, _ in results for each in times]
    wrong, percentiles = sum(count for _, count in results), quantiles(seconds, n=100)
    print(
        f"{spec.stem:6}{senders:8}{len(seconds) / elapsed:10.0f}"
        f"{percentiles[49] * 1000:11.1f}{percentiles[98] * 1000:9.1f}{wrong:17}"
    )
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--senders", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--store", help="default: a new SQLite file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        use_private_folders(folder)
        print("spec   senders   turns/s  median ms   p99 ms  lost or crossed")
        specs = (pizza_spec(folder), hooked_spec(folder), large_spec(folder))
        wrong = sum(measure(spec, senders, options) for spec in specs for senders in (1, options.senders))
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
