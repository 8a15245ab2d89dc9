"""What the benchmarks share: a scratch home, and varied texts."""

import http.client
import json
import os
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("DORMOUSE_BINARY", str(ROOT / "target/release/dormouse"))
Json = dict[str, Any]


def json_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def example_lines(kind: str) -> list[str]:
    files = sorted((ROOT / "models/examples" / kind).glob("*.txt"))
    return [line for path in files for line in path.read_text().splitlines() if line and line[0] != "#"]


def facts(count: int, seed: int) -> Iterator[str]:
    """Distinct statements: the pairs' own, each tied to a made-up client."""
    statements = [line.split(" | ")[2] for line in example_lines("pairs")]
    chance = random.Random(seed)
    for _ in range(count):
        name = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))
        yield f"at {name.title()}, {chance.choice(statements)}"


QUERIES = [" ".join(fact.split()[2:7]) for fact in facts(200, seed=2)]


def chatter(count: int, seed: int) -> list[str]:
    """Messages as people type them, of which a little under half hold something to keep."""
    lines = [line.split(" >>> ")[-1].replace("\\n", "\n") for line in example_lines("statements")]
    plain = ["".join(part.split("|", 1)[-1] for part in line.replace("]]", "").split("[[")) for line in lines]
    return random.Random(seed).sample(plain, count)


def memory_and_cpu(process: int) -> tuple[float, float]:
    """Resident megabytes, and seconds of CPU so far."""
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    threads = Path(f"/proc/{process}/task").glob("*/schedstat")
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6, sum(int(path.read_text().split()[0]) for path in threads) / 1e9


class Scratch:
    """A home that is deleted with this object."""

    def __init__(self, now: str = "", zone: str = "UTC") -> None:
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.variables = {**os.environ, "DORMOUSE_HOME": str(self.folder), "DORMOUSE_NOW": now, "TZ": zone}

    def run(self, *arguments: str, given: str = "") -> Any:
        command = [BINARY, "--json", *arguments]
        done = subprocess.run(command, env=self.variables, input=given, stdout=subprocess.PIPE, text=True, check=True)
        return json.loads(done.stdout)

    def take_in(self, records: Iterable[Json]) -> None:
        path = self.folder / "input.jsonl"
        with path.open("w") as file:
            for record in records:
                print(json.dumps(record), file=file)
        self.run("ingest", str(path))
        path.unlink()

    @contextmanager
    def served(self) -> Iterator[int]:
        """Runs a daemon that starts no job by itself, and gives its process id."""
        (self.folder / "jobs").mkdir(exist_ok=True)
        for job in ("reflect", "promote", "expire", "compress", "backup"):
            quiet = "quiet_minutes = 0" if job == "reflect" else ""
            (self.folder / f"jobs/{job}.toml").write_text(f'schedule = "off"\n{quiet}')
        (self.folder / "config.toml").write_text("requests_a_minute = 1000000")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = [BINARY, "daemon", "--listen", str(self.port)]
        with subprocess.Popen(command, env=self.variables, stderr=subprocess.DEVNULL) as daemon:
            try:
                while not (self.folder / "dormouse.sock").exists() and daemon.poll() is None:
                    time.sleep(0.02)
                yield daemon.pid
            finally:
                daemon.terminate()


class Http:
    """One connection to a home's daemon, as a new teammate."""

    def __init__(self, home: Scratch, name: str) -> None:
        home.run("user", "add", name)
        self.headers = {"Authorization": f"Bearer {home.run('token', 'create', name)['token']}"}
        self.connection = http.client.HTTPConnection("127.0.0.1", home.port)

    def ask(self, name: str, **fields: Any) -> Any:
        self.connection.request("POST", f"/v1/{name}", json.dumps(fields).encode(), self.headers)
        response = self.connection.getresponse()
        reply = json.load(response)
        assert response.status == 200, reply
        return reply


class Socket:
    """One connection to a home's daemon."""

    def __init__(self, home: Scratch) -> None:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(home.folder / "dormouse.sock"))
        self.stream = connection.makefile("rw")
        self.stream.readline()

    def ask(self, name: str, **fields: Any) -> Any:
        envelope = {"id": os.urandom(8).hex(), "retry": False, "request": {name: fields}}
        print(json.dumps(envelope), file=self.stream, flush=True)
        frames = (json.loads(line) for line in self.stream)
        done = next(frame["Done"] for frame in frames if "Done" in frame)
        assert "Ok" in done, done
        return done["Ok"][name]
