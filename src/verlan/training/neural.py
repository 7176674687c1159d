"""Neural training: a pretrained encoder on a treebank, then a small one on raw text; or fine-tuning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from verlan.engine import Request
from verlan.errors import InputError
from verlan.formats.conllu import ConlluSentence
from verlan.languages import load_language
from verlan.neural.heads import Example, Heads
from verlan.neural.settings import PART, WINDOW, NeuralSettings
from verlan.neural.training.optimise import use_threads
from verlan.pipeline import Pipeline, load
from verlan.projection.register import PART as REGISTER
from verlan.store import MANIFEST, Model, shipped_languages, unpack_strings
from verlan.training.calibration import calibrate
from verlan.training.examples import in_learned_style, raw_requests
from verlan.training.gold import Gold, gold_examples, has_own_tags, held_out
from verlan.training.model import RESOURCES, base_of
from verlan.training.new_language import learn_words
from verlan.training.retention import Reference, check_retention, compare
from verlan.training.trainer import Trainer
from verlan.training.workspace import Report, Workspace, silent
from verlan.tree import Tree


def train_neural(
    trees: Sequence[Gold],
    output: str | Path,
    *,
    language: str | Path,
    encoder: str | None = None,
    base: str | Path | None = None,
    raw: Iterable[str] | None = None,
    dev: Sequence[Gold] = (),
    forget: bool = False,
    settings: NeuralSettings | None = None,
    seed: int = 0,
    threads: int = 1,
    data: Sequence[dict[str, str]] = (),
    overwrite: bool = False,
    report: Report = silent,
) -> Model:
    """Train a neural model into the folder `output`. Run again after an interruption, it resumes.

    The model has the layers that `trees` has: see `read_gold`. `dev` is scored at each epoch, and calibrates
    confidences.

    With no `encoder`, the neural model of `base` is fine-tuned: by default the shipped one. It rehearses what
    it knew, and is refused if it loses that all the same, unless `forget` is set.

    An `encoder` is a name on the Hugging Face hub, or a folder. It is kept as it is, accurate and slow,
    unless there are `raw` posts on which to distil it into a small one.
    """
    spoken = load_language(language)
    if encoder and (encoder in shipped_languages() or (Path(encoder) / MANIFEST).is_file()):
        base, encoder = encoder, None
    lender = base_of(spoken, base)
    if raw is not None and not encoder:
        raise InputError("raw text is for distilling a pretrained encoder; name one with --encoder")
    if not encoder and not (lender and PART in lender):
        raise InputError("there is no neural model to fine-tune; name a pretrained encoder with --encoder")
    use_threads(threads)
    workspace, tuned = Workspace(Path(output), overwrite=overwrite), None if encoder else lender
    kept = tuned.manifest["parts"].keys() - {PART} if tuned and not forget else RESOURCES
    model = workspace.new_model(spoken, lender, sorted(kept))
    if not lender:
        universal = [one for one in trees if isinstance(one, ConlluSentence)]
        learn_words(model, universal, upos_as_tags=not has_own_tags(trees))
    reader = load(lender.folder if lender else model.folder)
    examples, scored = _examples([trees, dev], reader, model, tuned, report)
    if tuned and not dev:
        examples, scored = held_out(examples)
    if not Heads({}).extended(examples, 1).layers:
        raise InputError(f"there is no annotated sentence of at most {WINDOW} words to learn from")
    trainer = Trainer(
        model=model,
        examples=examples,
        dev=scored,
        settings=settings or NeuralSettings(),
        base=tuned,
        seed=seed,
        checkpoints=workspace.checkpoints.folder,
        report=report,
    )
    if tuned:
        _fine_tune(trainer, tuned, [] if forget else Reference.of(reader).rehearsed, data)
        compare(tuned, model, PART, scored, report)
        check_retention(tuned, model, PART, report, forget=forget)
    else:
        assert encoder
        text = None if raw is None else trainer.text_of(raw_requests(raw, reader))
        trained = trainer.teacher(encoder)
        if text:
            trained = trainer.distilled(trainer.student(text), trained, text)
        trainer.write(trained, [{"name": Path(encoder).name}, *data])
    if dev:
        dev_trees = [one for one in dev if isinstance(one, Tree)]
        calibrate(model, dev_trees, dev_trees, scored)
    return workspace.publish(model)


def _examples(
    splits: Sequence[Sequence[Gold]], reader: Pipeline, model: Model, tuned: Model | None, report: Report
) -> Iterator[list[Example]]:
    """For each split in turn; the first is the one to learn from."""
    has_tags = has_own_tags(splits[0]) or (tuned is not None and "tags" in tuned.settings(PART)["layers"])
    for gold in splits:
        if REGISTER in model:
            gold = [in_learned_style([one], reader)[0] if isinstance(one, Tree) else one for one in gold]
        yield gold_examples(gold, reader, upos_as_tags=not has_tags, report=report)


def _fine_tune(
    trainer: Trainer, base: Model, rehearsed: Sequence[Request], data: Sequence[dict[str, str]]
) -> None:
    """The result keeps its base's vocabulary and credits, and its calibration until that is fitted again."""
    card = base.manifest["parts"][PART]
    trainer.write(
        trainer.tuned(rehearsed),
        [*card.get("data", ()), *data],
        typical=rehearsed,
        vocabulary=unpack_strings(base.read(PART)["words"]),
        inherited=card["settings"],
    )
