"""Reads the base model, and saves and loads a trained one as one safetensors file. Nothing is unpickled."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from transformers import BertConfig, BertModel, BertTokenizer
from transformers.utils import logging

from graphs.ontology.relations import Concept
from ml.casrel.network import CasRel, quantise
from ml.casrel.recipes import Recipe
from ml.casrel.tagger import Description, Tagger
from portal.notices import InputError

# All that we take from a configuration, with the most that a file may ask for.
_SIZES = {
    "vocab_size": 300_000,
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
    "max_position_embeddings": 4096,
    "type_vocab_size": 16,
}


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def _ready(network: CasRel, description: Description) -> Tagger:
    # With every core asked for, torch's threads spin against other work and run many times slower.
    torch.set_num_threads(max(1, (os.cpu_count() or 1) - 1))
    return Tagger(network.to(device()).eval(), description)


def untrained(recipe: Recipe, relations: Sequence[str], lexicon: Mapping[str, Concept]) -> Tagger:
    logging.set_verbosity_error()  # or it lists every layer that we leave out
    logging.disable_progress_bar()
    try:
        config = BertConfig.from_pretrained(recipe.base_model)
        config.num_hidden_layers = min(config.num_hidden_layers, recipe.layers)
        loaded: Any = BertModel.from_pretrained(
            recipe.base_model, config=config, use_safetensors=True, add_pooling_layer=False, output_loading_info=True
        )
        base, loading = loaded
        numbers = BertTokenizer.from_pretrained(recipe.base_model).get_vocab()
        if loading["missing_keys"] or "风" not in numbers:
            raise ValueError("not a Chinese BERT")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(
            "The base model %(name)s could not be loaded. On a closed network, copy config.json, vocab.txt and "
            "model.safetensors of a Chinese BERT into a folder on the server, and name it in BREAKWATER_BERT.",
            name=recipe.base_model,
        ) from error
    description = Description(
        bert={name: getattr(config, name) for name in _SIZES},
        vocabulary=sorted(numbers, key=numbers.__getitem__),
        relations=list(relations),
        window=min(recipe.window, config.max_position_embeddings - 2),
        uses_words=recipe.uses_words,
        lexicon=dict(lexicon) if recipe.uses_words and recipe.uses_lexicon else {},
    )
    network = CasRel(BertConfig(**description.bert), len(relations))
    network.bert.load_state_dict(base.state_dict())
    return _ready(network, description)


def save_tagger(tagger: Tagger, path: Path) -> None:
    weights = {name: weight.cpu().half().contiguous() for name, weight in tagger.network.state_dict().items()}
    save_file(weights, path, {"casrel": tagger.description.model_dump_json()})


def load_tagger(path: Path, quantised: bool = True) -> Tagger:
    try:
        with safe_open(path, "pt") as file:
            description = Description.model_validate_json((file.metadata() or {})["casrel"])
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        sizes = {name: description.bert[name] for name in _SIZES}
        fits = all(0 < sizes[name] <= most for name, most in _SIZES.items()) and (
            len(description.vocabulary) <= sizes["vocab_size"]
            and description.window + 2 <= sizes["max_position_embeddings"]
            and {"[CLS]", "[SEP]", "[UNK]"} <= set(description.vocabulary)
            and 2 * len(description.relations) == len(weights["object_taggers.bias"])
        )
        if not fits:
            raise ValueError("the description does not fit the weights")
        network = CasRel(BertConfig(**sizes), len(description.relations))
        network.load_state_dict(weights)
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
        raise InputError("This file does not hold a triple extractor.") from None
    if quantised and device() == "cpu":
        quantise(network)
    return _ready(network, description)
