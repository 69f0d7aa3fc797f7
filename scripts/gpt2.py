"""Convert a download of distilbert/distilgpt2 to a q8_0 GGUF file, which the tests run.

Ollama 0.24.0 runs this architecture but cannot import it. The tests need a chat model's interface and none of its
sense. So the file gets ChatML's control tokens, for chatml.gotmpl, room for sotto's prompts, and a bias towards short
answers. It is no longer the published model, and is of no use for a measurement.
"""

from pathlib import Path

import gguf
import numpy as np

from checkpoint import Document, Tensor, add_tensor, add_tokenizer, convert, tensors

CONTROL_TOKENS = ("<|im_start|>", "<|im_end|>")
WINDOW = 8192
# Added to these tokens' logits. Servers report only the likeliest tokens, so verdicts must be among them. And a model
# that was not tuned to answer would pad its JSON with line feeds ("Ċ"), and leave each list empty.
BIAS = {"true": 8.0, "false": 8.0, "yes": 8.0, "no": 6.0, "Ċ": -20.0, "ĊĊ": -20.0, "]": -20.0, "]}": -20.0}


def add_shape(out: gguf.GGUFWriter, config: Document) -> None:
    """Record the model's dimensions."""
    out.add_block_count(config["n_layer"])
    out.add_context_length(WINDOW)
    out.add_embedding_length(config["n_embd"])
    out.add_feed_forward_length(4 * config["n_embd"])
    out.add_head_count(config["n_head"])
    out.add_layer_norm_eps(config["layer_norm_epsilon"])


def read_weights(config: Document, folder: Path) -> dict[str, Tensor]:
    """Return the tensors under GGUF's names."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    weights = {}
    for name, weight in tensors(folder):
        if name.endswith(".attn.bias"):  # The causal mask, which the server makes itself.
            continue
        target = names.get_name(name, (".weight", ".bias"))
        if target is None:
            raise SystemExit(f"{folder} holds {name}, which is not a tensor of GPT-2")
        weights[target] = (weight.T if target.startswith("blk.") else weight).copy()  # GPT-2's layers are transposed.
    return weights


def add_bias(weights: dict[str, Tensor], ids: dict[str, int]) -> None:
    """Hold one channel of the last layer at 1, so that its column of the output is the bias, which GPT-2 lacks."""
    weights["output_norm.weight"][0], weights["output_norm.bias"][0] = 0, 1
    output = weights["output.weight"] = weights["token_embd.weight"].copy()
    output[:, 0] = 0
    for text, bias in BIAS.items():
        output[ids[text], 0] = bias


def fill(out: gguf.GGUFWriter, config: Document, tokenizer: Document, folder: Path) -> None:
    """Record the whole model. A control token reads as the end of a text, and the 1,024 trained positions repeat."""
    weights = read_weights(config, folder)
    for text in CONTROL_TOKENS:
        tokenizer["added_tokens"].append({"id": config["vocab_size"], "content": text, "special": True})
        config["vocab_size"] += 1
        embedding = weights["token_embd.weight"]
        weights["token_embd.weight"] = np.vstack([embedding, embedding[config["eos_token_id"]]])
    weights["position_embd.weight"] = np.resize(weights["position_embd.weight"], (WINDOW, config["n_embd"]))
    add_bias(weights, tokenizer["model"]["vocab"])

    add_shape(out, config)
    out.add_tokenizer_pre("starcoder")  # GPT-2's with single digits, which is one that sotto counts exactly.
    add_tokenizer(out, config, tokenizer)
    for name, weight in weights.items():
        add_tensor(out, name, weight)


if __name__ == "__main__":
    convert("gpt2", fill)
