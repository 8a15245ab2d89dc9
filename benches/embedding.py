"""Texts embedded a second, beside ONNX Runtime with int8 weights. The two take turns, each in its own process.

Needs: pip install onnxruntime "tokenizers<1" huggingface_hub numpy; scripts/cargo build --example embed
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import QUERIES, ROOT, chatter, facts

ROUNDS = 5


def onnx_runtime(texts: list[str], batch: int) -> float:
    """The rate with the batches sorted by length."""
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    repository = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.no_padding()
    session = onnxruntime.InferenceSession(hf_hub_download(repository, "onnx/model_quantized.onnx"))

    def rate(texts: list[str]) -> float:
        started = time.perf_counter()
        rows = sorted((encoding.ids for encoding in tokenizer.encode_batch(texts)), key=len)
        for first in range(0, len(rows), batch):
            chosen = rows[first : first + batch]
            ids = numpy.array([row + [0] * (len(chosen[-1]) - len(row)) for row in chosen])
            mask = (ids > 0).astype("int64")
            states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
            (states * mask[:, :, None]).sum(axis=1)
        return len(texts) / (time.perf_counter() - started)

    rate(texts[:64])
    return rate(texts)


def main() -> None:
    if len(sys.argv) > 1:
        print(json.dumps({"rate": onnx_runtime(json.loads(Path(sys.argv[2]).read_text()), int(sys.argv[1]))}))
        return
    messages = chatter(3000, seed=1)
    sets = {"short": messages, "long": [" ".join(messages[start : start + 7]) for start in range(0, 2800, 7)]}
    sides = {"dormouse": [str(ROOT / "target/release/examples/embed")]}
    sides |= {f"ONNX Runtime in batches of {batch}": [sys.executable, __file__, batch] for batch in ("4", "32")}
    for name, texts in sets.items():
        with tempfile.NamedTemporaryFile("w") as file:
            print(json.dumps(texts), file=file, flush=True)
            rounds = [
                {side: json.loads(subprocess.check_output([*command, file.name])) for side, command in sides.items()}
                for _ in range(ROUNDS)
            ]
        print(f"{name} texts, with a mean cosine to f32 of {rounds[0]['dormouse']['cosine']:.4f}")
        for side in sides:
            print(f"  {side}: {statistics.median(results[side]['rate'] for results in rounds):.0f} a second")
    with tempfile.NamedTemporaryFile("w") as file:
        print(json.dumps(QUERIES + list(facts(100_000, seed=1))), file=file, flush=True)
        found = json.loads(subprocess.check_output([*sides["dormouse"], file.name]))["top_ten"]
    print(f"of the exact top ten among 100,000, the compact vectors find {found:.1%}")


if __name__ == "__main__":
    main()
