"""Two years of daily use of one daemon, with 32 clients at once on the first of every thirty days.

Usage: soak.py LIBFAKETIME [DAYS]
LIBFAKETIME is the path of libfaketimeMT.so.1, which moves the running daemon's clock.
"""

import datetime
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import QUERIES, Scratch, Socket, chatter, facts, memory_and_cpu

FIRST_DAY = datetime.date(2027, 1, 4)
PEAK_CLIENTS = 32


def session(home: Scratch, name: str, texts: list[str]) -> None:
    """One agent's conversation: a briefing, some turns, two searches and a note."""
    line, chance = Socket(home), random.Random(name)
    line.ask("Context", wish={"query": texts[0]})
    messages = [{"conversation": name, "id": str(n), "role": "user", "text": text} for n, text in enumerate(texts)]
    line.ask("Ingest", messages=messages)
    for query in chance.sample(QUERIES, 2):
        line.ask("Recall", query=query)
    line.ask("Remember", text=next(facts(1, seed=chance.getrandbits(32))), layer="note")


def review(line: Socket, chance: random.Random) -> None:
    """The day's share: most is accepted, some rejected, and a tenth ignored."""
    offered = [item["id"] for item in line.ask("Waiting", limit=15)["items"]]
    line.ask("Shown", ids=offered)
    verdicts = {item: chance.choices(["accept", "reject", "ignore"], [7, 2, 1])[0] for item in offered}
    for verdict in ("accept", "reject"):
        waiting = {item["id"] for item in line.ask("Waiting")["items"]}
        chosen = [item for item in offered if verdicts[item] == verdict and item in waiting]
        line.ask("Decide", which={"these": chosen}, verdict=verdict)


def report(day: int, line: Socket, daemon: int, nights: list[float]) -> None:
    health = line.ask("Check")
    items = line.ask("List", filter={"statuses": ["active", "archived", "superseded", "pending"]}, limit=0)["total"]
    print(
        f"day {day}: {items} items ({health['memories']} active memories), {health['messages']} messages, "
        f"{health['waiting']} waiting, {health['store_bytes'] / items / 1000:.1f} kB an item, "
        f"{memory_and_cpu(daemon)[0]:.0f} MB, a night {statistics.median(nights):.2f} s",
        flush=True,
    )


def main() -> None:
    home, chance, nights = Scratch(), random.Random(1), []
    clock, pool = home.folder / "clock", chatter(4000, seed=1)

    def move_to(day: int, hour: int) -> None:
        clock.with_suffix(".new").write_text(f"@{FIRST_DAY + datetime.timedelta(day)} {hour:02}:00:00")
        clock.with_suffix(".new").rename(clock)

    move_to(0, 9)
    home.variables |= {"LD_PRELOAD": sys.argv[1], "FAKETIME_TIMESTAMP_FILE": str(clock), "FAKETIME_NO_CACHE": "1"}
    home.variables |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
    with home.served() as daemon, ThreadPoolExecutor(PEAK_CLIENTS) as clients:
        line = Socket(home)
        for day in range(1, 1 + (int(sys.argv[2]) if len(sys.argv) > 2 else 730)):
            move_to(day, 9)
            if day % 7 < 5:
                review(line, chance)
            count = PEAK_CLIENTS if day % 30 == 1 else 3
            sessions = [clients.submit(session, home, f"{day}-{n}", chance.sample(pool, 4)) for n in range(count)]
            for done in sessions:
                done.result()
            move_to(day + 1, 3)
            started = time.perf_counter()
            assert not any(job["error"] for job in line.ask("RunJobs", names=[], dry_run=False))
            nights.append(time.perf_counter() - started)
            if day % 73 == 0:
                report(day, line, daemon, nights[-73:])
            if day in (73, 365, 730):
                # The days pass too quickly for the quiet minute in which it gives memory back.
                time.sleep(75)
                print(f"  idle: {memory_and_cpu(daemon)[0]:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
