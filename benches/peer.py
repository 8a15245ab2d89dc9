"""mem0 with its LLM off and the same embedding model, beside Dormouse on the same 2,000 statements.

Usage: peer.py mem0|dormouse
Needs: pip install mem0ai sentence-transformers
"""

import os
import sys
import time

from harness import QUERIES, Scratch, Socket, facts, memory_and_cpu
from speed import timed

STATEMENTS = list(facts(2000, seed=1))


def report(name: str, started: float) -> None:
    print(f"  {name}: {len(STATEMENTS) / (time.perf_counter() - started):.0f} a second")


def mem0() -> None:
    os.environ["MEM0_TELEMETRY"] = "False"
    scratch, started = Scratch(), time.perf_counter()
    os.environ["MEM0_DIR"] = str(scratch.folder)
    from mem0 import Memory

    store = {"path": str(scratch.folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
    settings = {
        "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
        "vector_store": {"provider": "qdrant", "config": store},
        # It insists on an LLM's settings, and with infer=False never calls one.
        "llm": {"provider": "openai", "config": {"api_key": "unused"}},
    }
    memory = Memory.from_config(settings)
    print(f"  start: {time.perf_counter() - started:.1f} s")
    started = time.perf_counter()
    for text in STATEMENTS:
        memory.add(text, user_id="owner", infer=False)
    report("add", started)
    timed("search", lambda query: memory.search(query, filters={"user_id": "owner"}, top_k=10), QUERIES)
    print(f"  memory: {memory_and_cpu(os.getpid())[0]:.0f} MB")


def dormouse() -> None:
    home, started = Scratch(), time.perf_counter()
    home.take_in({"role": "user", "text": text} for text in STATEMENTS)
    report("ingest", started)
    for apart in (True, False):
        home = Scratch()
        with home.served():
            line, started = Socket(home), time.perf_counter()
            for text in STATEMENTS:
                project = text if apart else None
                line.ask("Remember", text=text, layer="long_term", details={}, project=project, pin=False, asked=True)
            report("remember, without neighbours" if apart else "remember, compared with its neighbours", started)
    with home.served():
        line, active = Socket(home), {"statuses": [], "or_everywhere": False}
        timed("recall", lambda query: line.ask("Recall", query=query, filter=active, limit=10), QUERIES)


if __name__ == "__main__":
    {"mem0": mem0, "dormouse": dormouse}[sys.argv[1]]()
