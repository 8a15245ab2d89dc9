"""Measures judgement and recall through the command line, on a folder laid out as docs/judgement.md describes.

Usage: judgement.py FOLDER
"""

import sys
from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta
from pathlib import Path
from statistics import mean
from zoneinfo import ZoneInfo

from harness import Json, Scratch, json_lines


def home_with(messages: list[Json]) -> Scratch:
    """A home that has taken in the messages, on the day after the last."""
    last = max(datetime.fromisoformat(message["at"]) for message in messages)
    home = Scratch(now=(last + timedelta(days=1)).isoformat())
    home.take_in(messages)
    return home


def citations(home: Scratch) -> defaultdict[str, list[Json]]:
    citing = defaultdict(list)
    for item in home.run("list", "--all"):
        for source in item["sources"]:
            citing[source["message"]].append(item)
    return citing


def reflection(folder: Path) -> str:
    outcomes: Counter[tuple[bool, bool]] = Counter()
    whole, right_kind = [], []
    for messages in map(json_lines, folder.glob("*.jsonl")):
        home = home_with(messages)
        home.run("run", "reflect")
        citing = citations(home)
        for message in messages:
            items, label = citing[message["id"]], message["role"] == "user" and message.get("keep")
            if label is not None:
                outcomes[label, bool(items)] += 1
            if items and "must" in message:
                kept = " ".join(item["text"] for item in items).casefold()
                whole.append(all(words.casefold() in kept for words in message["must"]))
                right_kind.append(message["kind"] in [item["kind"] for item in items])
    hits = outcomes[True, True]
    precision, recall = hits / (hits + outcomes[False, True]), hits / (hits + outcomes[True, False])
    detail = f", whole {mean(whole):.3f}, kind {mean(right_kind):.3f}" if whole else ""
    return f"precision {precision:.3f}, recall {recall:.3f}, F1 {2 / (1 / precision + 1 / recall):.3f}{detail}"


def relations(path: Path) -> str:
    stores = defaultdict(list)
    for pair in json_lines(path):
        stores[pair["store"]].append(pair)
    outcomes = []
    for pairs in stores.values():
        home = Scratch()
        for side, at in (("old", "2026-02-02T10:00:00Z"), ("new", "2026-03-02T10:00:00Z")):
            home.variables["DORMOUSE_NOW"] = at
            home.run("review", "accept", "--all")
            turns = [(f"{side}{number}", f"Remember that {pair[side]}") for number, pair in enumerate(pairs)]
            home.take_in({"conversation": name, "id": name, "role": "user", "text": text} for name, text in turns)
            home.run("run", "reflect")
        citing = citations(home)
        for number, pair in enumerate(pairs):
            (old,), (new,) = citing[f"old{number}"], citing[f"new{number}"]
            done = "same" if len(new["sources"]) > 1 else "replaces" if new["replaces"] else "distinct"
            is_to_old = done == "distinct" or old["id"] == new["id"] or new["replaces"] == [old["id"]]
            outcomes.append("right" if done == pair["relation"] and is_to_old else done)
    count = outcomes.count
    merges, replacements = count("same"), count("replaces")
    return f"accuracy {count('right') / len(outcomes):.3f}, wrong merges {merges}, wrong replacements {replacements}"


def endings(path: Path) -> str:
    cases, early, late = json_lines(path), 0, 0
    for case in cases:
        end = Scratch(case["said"], case["zone"]).run("remember", case["text"])["expires_at"]
        if end is None or case["live_on"] is None:
            early, late = early + bool(end), late + bool(case["gone_on"])
            continue
        days = (date.fromisoformat(case[name]) for name in ("live_on", "gone_on"))
        live, gone = (datetime.combine(day, time(12), ZoneInfo(case["zone"])) for day in days)
        early, late = early + (datetime.fromisoformat(end) <= live), late + (datetime.fromisoformat(end) > gone)
    return f"accuracy {1 - (early + late) / len(cases):.3f}, early {early}, late {late}"


def history(folder: Path) -> str:
    found = []
    for path in folder.glob("*.questions.jsonl"):
        home = home_with(json_lines(path.with_name(path.name.replace(".questions.", ".messages."))))
        with home.served():
            for question in json_lines(path):
                top = [quote["message"] for quote in home.run("recall", "--history", question["question"])]
                found.append(len(set(top).intersection(question["evidence"])) / len(question["evidence"]))
    return f"{mean(found):.3f} of the evidence in the top ten, over {len(found)} questions"


def main() -> None:
    data = Path(sys.argv[1])
    tasks = {"reflect/*/": reflection, "relate.jsonl": relations, "expire.jsonl": endings, "recall/*/": history}
    for pattern, measure in tasks.items():
        for path in sorted(data.glob(pattern)):
            print(f"{path.relative_to(data)}: {measure(path)}", flush=True)


if __name__ == "__main__":
    main()
