"""Convert a download of HuggingFaceTB/SmolLM3-3B to a q8_0 GGUF file.

Ollama 0.24.0 runs this architecture but cannot import it. The model's chat template is in smollm3.gotmpl.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Document = dict[str, Any]


def tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Read a bfloat16 safetensors file as float32."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            first, last = (start + offset for offset in entry["data_offsets"])
            widened = data[first:last].view(np.uint16).astype(np.uint32) << 16
            yield name, widened.view(np.float32).reshape(entry["shape"])


def add_shape(out: gguf.GGUFWriter, config: Document) -> None:
    """Record the model's dimensions."""
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(out: gguf.GGUFWriter, config: Document, tokenizer: Document) -> None:
    """Record the vocabulary, in the order of its ids."""
    vocabulary = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for token in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        vocabulary[token["id"]] = token["content"], kind
    tokens = [vocabulary[i] for i in range(config["vocab_size"])]
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("llama-bpe")
    out.add_token_list([text for text, _ in tokens])
    out.add_token_types([int(kind) for _, kind in tokens])
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def add_weights(out: gguf.GGUFWriter, config: Document, path: Path) -> None:
    """Quantise one safetensors file's tensors, which are named as Llama's are."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weight in tensors(path):
        target = names.get_name(name, (".weight",))
        if target is None:
            raise SystemExit(f"{path} holds {name}, which is not a tensor of SmolLM3")
        if count := heads.get(name.split(".")[-2]):  # The checkpoint rotates halves; GGUF rotates neighbours.
            weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
        out.add_tensor(target, gguf.quantize(weight, kind), raw_dtype=kind)


def convert(folder: Path, output: Path) -> None:
    """Write output, under another name until it is whole."""
    config, tokenizer = (json.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
    part = output.with_suffix(".part")
    out = gguf.GGUFWriter(part, "smollm3")
    add_shape(out, config)
    add_tokenizer(out, config, tokenizer)
    for path in sorted(folder.glob("*.safetensors")):
        add_weights(out, config, path)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    part.replace(output)


def main() -> None:
    """Convert the folder that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds config.json, tokenizer.json and the safetensors")
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    args = parser.parse_args()
    convert(args.folder, args.output)


if __name__ == "__main__":
    main()
