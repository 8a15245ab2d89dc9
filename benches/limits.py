"""Gives the binary input just inside and far beyond each stated limit, under caps on its memory and time.

Usage: limits.py [PART_OF_A_NAME]
"""

import http.client
import io
import json
import os
import resource
import socket
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from harness import BINARY, Http, Scratch

MB = 1 << 20
ADDRESS_SPACE = 6000 * MB
SECONDS = 60


def message(text: str, extra: str = "0") -> str:
    return f'{{"role": "user", "text": {json.dumps(text)}, "extra": {extra}}}\n'


def filled(piece: str, size: int) -> str:
    return (piece * (size // len(piece) + 1))[:size]


def zipped(members: int, content: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(members):
            archive.writestr(f"{number}.jsonl", content)
    return packed.getvalue()


FILES: dict[str, Callable[[], str | bytes]] = {
    "a line of 63 MB.jsonl": lambda: message("hello", json.dumps("x" * 63 * MB)),
    "a line of 500 MB.jsonl": lambda: message("hello", json.dumps("x" * 500 * MB)),
    "1.9 million values.jsonl": lambda: message("hello", json.dumps([{"a": 0}] * 650_000)),
    "20 million values.jsonl": lambda: message("hello", json.dumps([0] * 20_000_000)),
    "120 levels.jsonl": lambda: message("hello", "[" * 120 + "]" * 120),
    "a million levels.jsonl": lambda: message("hello", "[" * MB + "]" * MB),
    "a message of 10 million characters.jsonl": lambda: message(filled("word ", 10_000_000)),
    "17 MB.md": lambda: filled("word ", 17 * MB),
    "a million quotes deep.md": lambda: ">" * MB + " hello there",
    "3,000 bullets deep.md": lambda: "".join(f"{'  ' * depth}- item {depth}\n" for depth in range(3000)),
    "a million brackets.md": lambda: filled("[*<!--", MB),
    "500 MB of blank lines.zip": lambda: zipped(1, "\n" * 500 * MB),
    "100,000 members.zip": lambda: zipped(100_000, ""),
}
PIECES = ("a", "a. ", "remember that ", "until 3 May ", "password=", "1,", "<x>", "`", "会", "I like tea, and ")


def capped(home: Scratch, name: str, *arguments: str, given: str = "") -> None:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))

    (home.folder / "given").write_text(given)
    command = ["/usr/bin/time", "-f", "%e s, %M kB, exit %x:", "timeout", str(SECONDS), BINARY, *arguments]
    with (home.folder / "given").open() as stdin:
        done = subprocess.run(
            command, check=False, env=home.variables, stdin=stdin, capture_output=True, text=True, preexec_fn=cap
        )
    *said, figures = (done.stdout + done.stderr).replace(str(home.folder), "").splitlines()
    print(f"{name}: {figures} {' '.join(said)[:200]}", flush=True)


def over_connections(home: Scratch) -> None:
    with home.served() as daemon:
        resource.prlimit(daemon, resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        headers = Http(home, "teammate").headers

        def by_socket(body: bytes) -> bytes:
            with socket.socket(socket.AF_UNIX) as line, line.makefile("rb") as replies:
                line.connect(str(home.folder / "dormouse.sock"))
                replies.readline()
                with suppress(ConnectionError):
                    line.sendall(b'{"id": "1", "retry": false, "request": {"Remember": ' + body + b"}}\n")
                return replies.readline()

        def by_http(body: bytes) -> bytes:
            line = http.client.HTTPConnection("127.0.0.1", home.port)
            with suppress(ConnectionError):
                line.request("POST", "/v1/remember", body, headers)
            return line.getresponse().read()

        bodies = {f"{size} MB": b'{"text": "' + b"x" * size * MB + b'"}' for size in (15, 63, 500)}
        bodies["a million levels"] = b'{"text": ' + b"[" * MB
        bodies["5 million tags"] = b'{"text": "x", "details": {"tags": [' + b'"",' * 5_000_000 + b'""]}}'
        for send in (by_socket, by_http):
            for name, body in bodies.items():
                started, reply = time.perf_counter(), send(body)
                peak = Path(f"/proc/{daemon}/status").read_text().split("VmHWM:")[1].split()[0]
                print(f"{name} {send.__name__}: {time.perf_counter() - started:.2f} s, {peak} kB: {reply[:160]!r}")


def main() -> None:
    wanted = "".join(sys.argv[1:])
    longest = {f"the longest message of {piece!r}": message(filled(piece, 200_000)) for piece in PIECES}
    for name in [name for name in [*FILES, *longest] if wanted in name]:
        home, content = Scratch(), longest.get(name) or FILES[name]()
        path = home.folder / f"input{'.jsonl' if name in longest else os.path.splitext(name)[1]}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        capped(home, name, "ingest", str(path))
        if name in longest:
            capped(home, "  and its night", "run", "reflect")
    if wanted in "requests":
        home = Scratch()
        for size in (20_000, 100_000):
            for command in ("remember", "recall"):
                capped(home, f"{command} of {size} characters", command, filled("until 3 May ", size))
        for command in ("hook", "mcp"):
            capped(home, f"500 MB to {command}", command, "--agent", "codex", given='{"prompt": "' + "x" * 500 * MB)
        over_connections(home)


if __name__ == "__main__":
    main()
