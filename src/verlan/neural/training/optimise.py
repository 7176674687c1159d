"""The one training loop. It can be stopped at any time, and resumes where it was last saved."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from verlan.neural.settings import Schedule
from verlan.neural.training.corpus import Corpus, mixed_precision
from verlan.neural.training.network import Network, Small
from verlan.runtime.atomic import atomic_file

Batch = NDArray[np.int64]

SECONDS_BETWEEN_SAVES = 300
_WARM_UP = 0.1
_WEIGHT_DECAY = 0.03


@dataclass(frozen=True)
class Objective:
    """A corpus, and the loss on a batch of its sentences."""

    corpus: Corpus
    loss: Callable[[Batch], Tensor]
    auxiliary: nn.Module
    """Layers that only the loss needs, and that are not kept after training."""
    passes: float = 1.0
    """How many times an epoch reads the corpus. A fraction is a new sample each time."""

    def batches(self, size: int, random: np.random.Generator) -> list[Batch]:
        order = random.permutation(len(self.corpus.sentences))
        return self.corpus.batches(size, np.resize(order, round(self.passes * len(order))))


@dataclass(frozen=True, kw_only=True)
class Run:
    """What one stage of training needs besides its data."""

    schedule: Schedule
    report: Callable[[str], None]
    seed: int = 0
    checkpoint: Path | None = None
    """A file whose name says everything that the stage depends on."""


def seed_weights(seed: int) -> None:
    torch.manual_seed(seed)


def use_threads(count: int) -> None:
    torch.set_num_threads(count)


def save(state: Any, path: Path) -> None:
    """Whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_file(path) as file:
        torch.save(state, file)


def optimise(
    network: Network, objectives: Sequence[Objective], run: Run, score: Callable[[], str] = str
) -> None:
    """Train on the batches of all the objectives, shuffled together. `score` is reported after each epoch."""
    module = nn.ModuleList([network, *(objective.auxiliary for objective in objectives)])
    if isinstance(network.encoder, Small):
        network.encoder.dropout = run.schedule.dropout
    optimiser = torch.optim.AdamW(_groups(module, run.schedule), betas=(0.9, 0.98), fused=True)
    done, saved = 0, time.monotonic()
    if run.checkpoint and run.checkpoint.exists():
        done, weights, moments = torch.load(run.checkpoint, map_location="cpu")
        module.load_state_dict(weights)
        optimiser.load_state_dict(moments)
        run.report(f"Resuming after step {done:,}")
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    for epoch in range(run.schedule.epochs):
        random = np.random.default_rng([run.seed, epoch])
        size, losses = run.schedule.batch, []
        own = [
            (objective.loss, batch) for objective in objectives for batch in objective.batches(size, random)
        ]
        steps = len(own) * run.schedule.epochs
        module.train()
        for step, chosen in enumerate(random.permutation(len(own)), epoch * len(own)):
            if step < done:
                continue
            progress = (step + 0.5) / steps
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            torch.manual_seed(int(np.random.SeedSequence([run.seed, step]).generate_state(1)[0]))
            with mixed_precision():
                loss, batch = own[chosen]
                value = loss(batch) / size
            value.backward()
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(value.detach())
            if run.checkpoint and (time.monotonic() - saved > SECONDS_BETWEEN_SAVES or step + 1 == steps):
                save((step + 1, module.state_dict(), optimiser.state_dict()), run.checkpoint)
                run.report(f"Saved at step {step + 1:,} of {steps:,}")
                saved = time.monotonic()
        module.eval()
        if losses:
            run.report(
                f"Epoch {epoch + 1} of {run.schedule.epochs}: loss {torch.stack(losses).mean():.3f}{score()}"
            )


def _groups(module: nn.Module, schedule: Schedule) -> list[dict[str, Any]]:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in module.named_parameters():
        if parameter.requires_grad:
            rate = schedule.pretrained_rate if ".transformer." in name else schedule.rate
            decay = _WEIGHT_DECAY if name.endswith("weight") and parameter.dim() > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
    return [{"params": own, "peak": rate, "weight_decay": decay} for (rate, decay), own in groups.items()]
