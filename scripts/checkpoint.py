"""Read a model as Hugging Face stores it, for the scripts that convert one to GGUF."""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Document = dict[str, Any]
Tensor = NDArray[np.float32]


def tensors(folder: Path) -> Iterator[tuple[str, Tensor]]:
    """Read a folder's bfloat16 or float32 safetensors as float32."""
    for path in sorted(folder.glob("*.safetensors")):
        data = np.memmap(path, np.uint8, "r")
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        for name, entry in json.loads(data[8:start].tobytes()).items():
            if name != "__metadata__":
                first, last = (start + offset for offset in entry["data_offsets"])
                raw = data[first:last]
                bits = raw.view(np.uint16).astype(np.uint32) << 16 if entry["dtype"] == "BF16" else raw
                yield name, bits.view(np.float32).reshape(entry["shape"])


def add_tokenizer(out: gguf.GGUFWriter, config: Document, tokenizer: Document) -> None:
    """Record the vocabulary, in the order of its ids."""
    vocabulary = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for token in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        vocabulary[token["id"]] = token["content"], kind
    tokens = [vocabulary[i] for i in range(config["vocab_size"])]
    out.add_tokenizer_model("gpt2")
    out.add_token_list([text for text, _ in tokens])
    out.add_token_types([int(kind) for _, kind in tokens])
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def add_tensor(out: gguf.GGUFWriter, name: str, weight: Tensor) -> None:
    """Record a matrix at q8_0, and a vector as it is."""
    kind = gguf.GGMLQuantizationType.Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
    out.add_tensor(name, gguf.quantize(weight, kind), raw_dtype=kind)


def convert(architecture: str, fill: Callable[[gguf.GGUFWriter, Document, Document, Path], None]) -> None:
    """Convert the folder that the command line names. The output has another name until it is whole."""
    parser = argparse.ArgumentParser(description=f"Convert a {architecture} model to a q8_0 GGUF file.")
    parser.add_argument("folder", type=Path, help="holds config.json, tokenizer.json and the safetensors")
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    args = parser.parse_args()
    config, tokenizer = (json.loads((args.folder / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
    part = args.output.with_suffix(".part")
    out = gguf.GGUFWriter(part, architecture)
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    fill(out, config, tokenizer, args.folder)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    part.replace(args.output)
