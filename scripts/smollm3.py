"""Convert a download of HuggingFaceTB/SmolLM3-3B to a q8_0 GGUF file.

Ollama 0.24.0 runs this architecture but cannot import it. The model's chat template is in smollm3.gotmpl.
"""

from pathlib import Path

import gguf

from checkpoint import Document, add_tensor, add_tokenizer, convert, tensors


def add_shape(out: gguf.GGUFWriter, config: Document) -> None:
    """Record the model's dimensions."""
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_weights(out: gguf.GGUFWriter, config: Document, folder: Path) -> None:
    """Record the tensors, which are named as Llama's are."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weight in tensors(folder):
        target = names.get_name(name, (".weight",))
        if target is None:
            raise SystemExit(f"{folder} holds {name}, which is not a tensor of SmolLM3")
        if count := heads.get(name.split(".")[-2]):  # The checkpoint rotates halves; GGUF rotates neighbours.
            weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
        add_tensor(out, target, weight)


def fill(out: gguf.GGUFWriter, config: Document, tokenizer: Document, folder: Path) -> None:
    """Record the whole model."""
    add_shape(out, config)
    out.add_tokenizer_pre("llama-bpe")
    add_tokenizer(out, config, tokenizer)
    add_weights(out, config, folder)


if __name__ == "__main__":
    convert("smollm3", fill)
