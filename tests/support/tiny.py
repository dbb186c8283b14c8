"""Tiny BERT-shaped models with random weights, laid out as Transformers saves them."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

WIDTH, INNER, HEADS, LAYERS, WORDS = 16, 24, 2, 2, 40


def weights(head=None, seed=0):
    """`head` is None for an encoder, or the model type whose classifier it gets."""
    random, made = np.random.default_rng(seed), {}

    def linear(name, outputs, inputs):
        made[f"{name}.weight"] = random.normal(0, inputs**-0.5, (outputs, inputs))
        made[f"{name}.bias"] = random.normal(0, 0.3, outputs)

    def norm(name):
        made[f"{name}.weight"], made[f"{name}.bias"] = random.normal(1, 0.2, WIDTH), random.normal(0, 0.2, WIDTH)

    for table, rows in {"word": WORDS, "position": 32, "token_type": 2}.items():
        made[f"embeddings.{table}_embeddings.weight"] = random.normal(0, 1, (rows, WIDTH))
    norm("embeddings.LayerNorm")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            linear(f"{layer}.attention.{part}", WIDTH, WIDTH)
        linear(f"{layer}.intermediate.dense", INNER, WIDTH)
        linear(f"{layer}.output.dense", WIDTH, INNER)
        norm(f"{layer}.attention.output.LayerNorm")
        norm(f"{layer}.output.LayerNorm")
    if head:
        linear("pooler.dense" if head == "bert" else "classifier.dense", WIDTH, WIDTH)
        linear("classifier" if head == "bert" else "classifier.out_proj", 1, WIDTH)
    return {name: values.astype(np.float32) for name, values in made.items()}


def save(folder, tensors, **config):
    folder.mkdir(parents=True, exist_ok=True)
    sizes = {"hidden_size": WIDTH, "intermediate_size": INNER, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(
        json.dumps({"model_type": "bert", "num_hidden_layers": LAYERS} | sizes | config)
    )
    (folder / "tokenizer.json").write_text("{}")
    save_file(tensors, folder / "model.safetensors")
    return folder


def forward(tensors, ids, types, first_position=0):
    """The model's output in plain floating point: its logits if it has a classifier, or else a row for each token."""

    def linear(name, x):
        return x @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def norm(name, x):
        standard = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return standard * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    def attend(query, key, value):
        attention = np.exp(query @ key.T / math.sqrt(WIDTH / HEADS))
        return attention / attention.sum(-1, keepdims=True) @ value

    rows = {"word": ids, "token_type": types, "position": first_position + np.arange(len(ids))}
    x = norm("embeddings.LayerNorm", sum(tensors[f"embeddings.{name}_embeddings.weight"][rows[name]] for name in rows))
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = (np.hsplit(linear(f"{layer}.attention.self.{part}", x), HEADS) for part in ("query", "key", "value"))
        attended = linear(f"{layer}.attention.output.dense", np.hstack(list(map(attend, *parts))))
        x = norm(f"{layer}.attention.output.LayerNorm", x + attended)
        inner = linear(f"{layer}.intermediate.dense", x)
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = norm(f"{layer}.output.LayerNorm", x + linear(f"{layer}.output.dense", inner))
    for pool, decide in (("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj")):
        if f"{decide}.weight" in tensors:
            return linear(decide, np.tanh(linear(pool, x[0])))
    return x
