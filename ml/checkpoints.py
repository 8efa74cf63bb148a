"""A training's place, saved so that it can carry on after a crash. Nothing is pickled."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn
from torch.optim import Optimizer


def save_progress(path: Path, model: nn.Module, optimisers: Sequence[Optimizer], place: dict[str, Any]) -> None:
    """`place` is JSON, such as the step. Frozen weights are left out."""
    tensors: dict[str, torch.Tensor] = {
        f"model/{name}": weight for name, weight in model.named_parameters() if weight.requires_grad
    }
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": torch.as_tensor(value) for name, value in state.items()}
    saved = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    unfinished = path.with_suffix(".part")
    save_file(saved | {"random": torch.get_rng_state()}, unfinished, {"place": json.dumps(place)})
    unfinished.replace(path)


def load_progress(path: Path, model: nn.Module, optimisers: Sequence[Optimizer]) -> dict[str, Any]:
    """Put the model and the optimisers back as they were saved, and return the place; empty if nothing was saved."""
    if not path.exists():
        return {}
    weights, states = {}, [optimiser.state_dict() for optimiser in optimisers]
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118 (not a dict)
            match key.split("/"):
                case ["random"]:
                    torch.set_rng_state(file.get_tensor(key))
                case ["model", name]:
                    weights[name] = file.get_tensor(key)
                case [number, index, name]:
                    states[int(number)]["state"].setdefault(int(index), {})[name] = file.get_tensor(key)
        place: dict[str, Any] = json.loads(file.metadata()["place"])
    model.load_state_dict(weights, strict=False)
    for optimiser, state in zip(optimisers, states, strict=True):
        optimiser.load_state_dict(state)
    return place
