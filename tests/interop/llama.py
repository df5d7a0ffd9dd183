"""A real llama-server with a small model, installed into .cache/ on first use."""

import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CACHE = Path(__file__).parents[2] / ".cache"


@contextmanager
def llama_server(log, key):
    """Yields the URL of a server on loopback that asks for `key`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [_program(), "-m", _model(), "--host", "127.0.0.1", "--port", str(port)]
    command += ["--api-key", key, "--ctx-size", "4096", "--threads", "1"]
    command += ["--parallel", "1", "--no-cache-prompt"]  # The same request gets the same reply.
    with log.open("wb") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            deadline = time.monotonic() + 180
            while not _is_up(url):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield url
        finally:
            server.kill()


def _is_up(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


def _program():
    prefix = CACHE / "llama"
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=prefix / "bin"):
        return found
    if not shutil.which("micromamba"):
        pytest.fail("put llama-server on PATH, or micromamba so that it can be installed")
    install = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix]
    subprocess.run([*install, "--channel", "conda-forge", "llama.cpp=*=cpu*"], check=True)
    return prefix / "bin" / "llama-server"


def _model():
    path = CACHE / f"{MODEL.partition('/')[2]}.gguf"
    if not path.exists():
        _convert(unfinished := path.with_suffix(".part"))
        unfinished.replace(path)
    return path


def _download(name):
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(MODEL, name, cache_dir=CACHE / "huggingface", token=False))


def _convert(path):
    import gguf
    import ml_dtypes  # noqa: F401  Teaches numpy the weights' bfloat16.
    from safetensors.numpy import load_file

    config, tokenizer, settings = (
        json.loads(_download(f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q"])
    writer.add_head_count_kv(heads["k"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(settings["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(_download("model.safetensors")).items():
        if rotary := re.search(r"\.([qk])_proj\.", name):
            # llama.cpp rotates neighbouring rows of a head, and the model its two halves.
            halves = weights.reshape(heads[rotary[1]], 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        weights = weights.astype("float16" if weights.ndim == 2 else "float32")
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
