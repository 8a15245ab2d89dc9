"""Times each operation through the command line, the socket, MCP, HTTP and the console, on a store that it builds.

Usage: speed.py ITEMS...
"""

import fcntl
import json
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from harness import BINARY, QUERIES, Http, Json, Scratch, Socket, chatter, facts, memory_and_cpu


def timed(name: str, work: Callable[[str], object], inputs: Iterable[str] = ("",)) -> None:
    times = []
    for given in inputs:
        started = time.perf_counter()
        work(given)
        times.append(1000 * (time.perf_counter() - started))
    slow = f", p95 {sorted(times)[len(times) * 95 // 100]:.1f}" if len(times) >= 20 else ""
    print(f"  {name}: {statistics.median(times):.1f} ms{slow}", flush=True)


def exported(count: int) -> Iterator[Json]:
    """An export of that many memories, modelled on one that the binary writes."""
    sample = Scratch()
    sample.run("remember", "a sample")
    header, record = sample.run("export")
    yield header
    for number, text in enumerate(facts(count, seed=1), start=1):
        # Ids are scrambled counters; see src/memory/id.rs.
        scrambled = number * 0x13C6EF3 % (1 << 25)
        name = "".join("0123456789abcdefghjkmnpqrstvwxyz"[scrambled >> shift & 31] for shift in (20, 15, 10, 5, 0))
        yield {**record, "item": {**record["item"], "id": name, "title": "", "text": text}}


def idle(name: str, process: int) -> None:
    before = memory_and_cpu(process)[1]
    time.sleep(10)
    memory, after = memory_and_cpu(process)
    print(f"  idle {name}: {memory:.0f} MB, {10 * (after - before):.3f}% CPU")


def commands(home: Scratch, how: str) -> None:
    timed(f"recall, {how}", lambda query: home.run("recall", query), QUERIES[:20])
    timed(f"context, {how}", lambda query: home.run("context", query), QUERIES[:5])
    timed(f"remember, {how}", lambda text: home.run("remember", text), facts(5, seed=len(how)))
    ids = [hit["id"] for query in QUERIES[:3] for hit in home.run("recall", query)[:1]]
    for command in ("status", "review list", "log", "journal", "show {}", "edit {} --importance 3", "pin {}", "undo"):
        name = command.split(" {")[0]
        timed(f"{name}, {how}", lambda line: home.run(*line.split()), [command.format(item) for item in ids])


def over_socket(home: Scratch) -> None:
    line = Socket(home)

    def recall(query: str) -> Any:
        return line.ask("Recall", query=query, filter={"statuses": [], "or_everywhere": False}, limit=10)

    def remember(text: str) -> Any:
        return line.ask("Remember", text=text, layer="long_term", details={}, project=text, pin=False, asked=True)

    timed("recall, socket", recall, QUERIES)
    # A project of its own leaves a fact without neighbours.
    timed("remember without a neighbour, socket", remember, facts(100, seed=3))
    timed("show, socket", lambda item: line.ask("Show", id=item), [hit["id"] for hit in recall(QUERIES[0])])

    messages = [{"conversation": f"c{n // 20}", "role": "user", "text": t} for n, t in enumerate(chatter(3000, seed=4))]
    timed("ingest of 1,000 messages", lambda _: home.take_in(messages[:1000]))
    night = ["run", "reflect", "promote", "expire", "compress"]
    timed("night over them, less backup", lambda _: home.run(*night))
    timed("backup", lambda _: home.run("run", "backup"))
    timed("night with nothing new", lambda _: home.run("run"))
    home.take_in(messages[1000:])
    timed("recall --history, socket", lambda query: line.ask("History", query=query, limit=10), QUERIES[:20])
    job = threading.Thread(target=home.run, args=["run", "reflect"])
    job.start()
    time.sleep(1)
    timed("recall while a job runs, socket", recall, (query for query in QUERIES if job.is_alive()))
    job.join()


def over_mcp(home: Scratch) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen([BINARY, "mcp"], env=home.variables, stdin=pipe, stdout=pipe, text=True) as server:

        def ask(method: str, **params: Any) -> None:
            assert server.stdin and server.stdout
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            assert not json.loads(server.stdout.readline())["result"].get("isError")

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        timed("recall, MCP", lambda query: ask("tools/call", name="recall", arguments={"query": query}), QUERIES)
        timed("context, MCP", lambda query: ask("tools/call", name="context", arguments={"query": query}), QUERIES[:20])
        timed("note, MCP", lambda text: ask("tools/call", name="note", arguments={"text": text}), facts(20, seed=5))


def over_http(home: Scratch) -> None:
    """A teammate, who sees none of the owner's items, so that every one has to be filtered out."""
    line = Http(home, "teammate")
    timed("remember, HTTP", lambda text: line.ask("remember", text=text, project=text), facts(100, seed=6))
    timed("recall, HTTP", lambda query: line.ask("recall", query=query), QUERIES)
    timed("context, HTTP", lambda query: line.ask("context", wish={"query": query}), QUERIES[:20])
    timed("log, HTTP", lambda _: line.ask("log", limit=30), [""] * 3)
    timed("recall by the owner of a team", lambda query: home.run("recall", query), QUERIES[:20])


def once(home: Scratch) -> None:
    timed("export", lambda _: home.run("export", str(home.folder / "all.jsonl")))
    timed("doctor", lambda _: home.run("doctor"))
    item = home.run("recall", QUERIES[0])[0]["id"]
    timed("purge, with the backups", lambda _: home.run("purge", item, "--yes"))
    timed("the first recall after it", lambda query: home.run("recall", query), QUERIES[:1])


def in_console(home: Scratch) -> None:
    terminal, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
    console = subprocess.Popen([BINARY], env=home.variables, stdin=device, stdout=device, start_new_session=True)

    def paints(keys: str, quiet: float = 0.15) -> list[float]:
        """When output came after the keys, in milliseconds, until the screen has settled."""
        started, times = time.perf_counter(), []
        os.write(terminal, keys.encode())
        while select.select([terminal], [], [], quiet)[0]:
            # A frame that changes nothing is a few bytes of resets.
            if len(os.read(terminal, 1 << 16)) > 40:
                times.append(1000 * (time.perf_counter() - started))
        return times

    paints("", 1.5)
    paints("2", 1)
    moves = sorted(paints("j")[0] for _ in range(40))
    paints("/warm", 1)
    results = []
    for query in QUERIES[:20]:
        # The last paint comes after the results, with the details of the first.
        results += paints(f"\x15{query}")[-1:]
    results.sort()
    print(f"  key to paint, console: {moves[20]:.1f} ms, p95 {moves[38]:.1f}")
    print(f"  key to search results, console: {statistics.median(results):.1f} ms, slowest {results[-1]:.1f}")
    idle("console", console.pid)
    console.terminate()
    console.wait()


def main() -> None:
    for count in map(int, sys.argv[1:]):
        measure(Scratch(), count)


def measure(home: Scratch, count: int) -> None:
    print(f"{count:,} items")
    timed("restoring them from an export", lambda _: home.take_in(exported(count)))
    timed("indexing them", lambda _: home.run("recall", "index"))
    commands(home, "no daemon")
    with home.served() as daemon:
        home.run("recall", "load the model")
        time.sleep(6)
        idle("daemon", daemon)
        commands(home, "daemon")
        timed("list, daemon", lambda _: subprocess.run([BINARY, "list", "--quiet"], env=home.variables, check=True))
        over_socket(home)
        over_mcp(home)
        in_console(home)
        over_http(home)
        once(home)
        time.sleep(float(os.environ.get("SETTLE_SECONDS", "70")))
        idle("daemon after all that", daemon)


if __name__ == "__main__":
    main()
