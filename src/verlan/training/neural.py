"""Neural training: a pretrained encoder on a treebank, then a small one on raw text; or fine-tuning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from verlan.errors import InputError
from verlan.languages import load_language
from verlan.neural.settings import PART, WINDOW, NeuralSettings
from verlan.neural.training.optimise import use_threads
from verlan.pipeline import load
from verlan.store import MANIFEST, Model, shipped_languages
from verlan.training.calibration import calibrate
from verlan.training.examples import examples_of, raw_requests
from verlan.training.model import RESOURCES, base_of
from verlan.training.trainer import Trainer
from verlan.training.workspace import Report, Workspace, silent
from verlan.tree import Tree


def train_neural(
    trees: Sequence[Tree],
    output: str | Path,
    *,
    language: str | Path,
    encoder: str | None = None,
    base: str | Path | None = None,
    raw: Iterable[str] | None = None,
    dev: Sequence[Tree] = (),
    settings: NeuralSettings | None = None,
    seed: int = 0,
    threads: int = 1,
    data: Sequence[dict[str, str]] = (),
    overwrite: bool = False,
    report: Report = silent,
) -> Model:
    """Train a neural model into the folder `output`. Run again after an interruption, it resumes.

    With no `encoder`, the neural model of `base` is fine-tuned: by default the shipped one. An `encoder` is a
    name on the Hugging Face hub, or a folder. It is kept as it is, accurate and slow, unless there are `raw`
    posts on which to distil it into a small one. `dev` is scored at each epoch, and calibrates confidences.
    """
    spoken = load_language(language)
    if encoder and (encoder in shipped_languages() or (Path(encoder) / MANIFEST).is_file()):
        base, encoder = encoder, None
    lender = base_of(spoken, base)
    if raw is not None and not encoder:
        raise InputError("raw text is for distilling a pretrained encoder; name one with --encoder")
    if not encoder and not (lender and PART in lender):
        raise InputError("there is no neural model to fine-tune; name a pretrained encoder with --encoder")
    if not any(tree.brackets and len(tree) <= WINDOW for tree in trees):
        raise InputError(f"a parser needs bracketed trees of at most {WINDOW} words, and there is none")
    use_threads(threads)
    workspace = Workspace(Path(output), overwrite=overwrite)
    model = workspace.new_model(spoken, lender, RESOURCES)
    reader = load(lender.folder if lender else model.folder)
    trainer = Trainer(
        model=model,
        examples=examples_of(trees, reader),
        dev=examples_of(dev, reader),
        settings=settings or NeuralSettings(),
        seed=seed,
        checkpoints=workspace.checkpoints.folder,
        report=report,
    )
    if lender and not encoder:
        trained, data = trainer.tuned(lender), [*lender.manifest["parts"][PART].get("data", ()), *data]
    else:
        assert encoder
        text = None if raw is None else trainer.text_of(raw_requests(raw, reader))
        trained, data = trainer.teacher(encoder), [{"name": Path(encoder).name}, *data]
        if text:
            trained = trainer.distilled(trainer.student(text), trained, text)
    trainer.write(trained, data)
    calibrate(model, dev, dev)
    return workspace.publish(model)
