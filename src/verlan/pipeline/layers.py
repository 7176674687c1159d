"""Which layers of analysis a model has, and which of them a run fills."""

from collections.abc import Collection, Iterable

from verlan.document.fields import STEPS, Step
from verlan.engine.protocol import LAYERS, Layer
from verlan.errors import InputError
from verlan.pipeline.options import ENGINES, Stage, check_choice
from verlan.store import Model

Layers = frozenset[Layer]

_WHY_MISSING = {
    "tags": "it learned neither tags nor dependencies",
    "trees": "it learned no phrase-structure trees",
    "dependencies": "it learned neither dependencies nor trees",
    "entities": "it was trained without named entities",
}


def named_layers(names: str | Iterable[str] | None) -> tuple[Layer, ...] | None:
    """Layers as a user names them: in any case and order, and in one string between commas if they like."""
    if names is None:
        return None
    listed = [names] if isinstance(names, str) else names
    given = [name for item in listed for name in str(item).lower().replace(",", " ").split()]
    for name in given or [""]:
        check_choice(name or "nothing", LAYERS, "a layer")
    return tuple(layer for layer in LAYERS if layer in given)


def engine_of(model: Model, engine: str | None, *, has_parser_settings: bool) -> str:
    """The engine that was asked for, or else the model's best."""
    engine = engine or ("neural" if "neural" in model and not has_parser_settings else "grammar")
    check_choice(engine, ENGINES, "an engine")
    return engine


def learned_layers(model: Model, engine: str) -> Layers:
    """What an engine finds by itself, read from the manifest so that the engine need not be loaded."""
    listed = model.settings(engine).get("layers") if engine in model else None
    return frozenset(listed or ("tags", "trees")) & frozenset(LAYERS)


def corrects_spelling(model: Model, engine: str) -> bool:
    """Whether an engine has learned to correct the normaliser's words in their context."""
    return engine in model and "spelling" in model.settings(engine).get("layers", ())


def offered_layers(learned: Layers) -> Layers:
    """Dependencies are derived from trees where they were not learned, and UPOS stands in for tags."""
    return learned | {"dependencies", "tags"} if learned & {"trees", "dependencies"} else learned


def chosen_layers(offered: Layers, asked: Collection[Layer] | None, until: Stage) -> Layers:
    """What a run fills: what was asked for, or all that the model offers. Tags come with any other layer."""
    if until in ("tokenize", "normalize"):
        return frozenset()
    wanted: Collection[Layer] = ["tags"] if until == "tag" else asked or offered
    for layer in wanted:
        if layer not in offered:
            raise InputError(f"this model has no layer of {layer}: {_WHY_MISSING[layer]}")
    return frozenset(wanted) | (offered & {"tags"})


def require(needed: Step, steps: Collection[Step], who_needs: str) -> None:
    """Refuse an output that a run cannot fill. `who_needs` starts the message."""
    if needed not in steps and not set(steps) - {"tokenize", "normalize", "tags"}:
        raise InputError(f"{who_needs} `verlan {'tag' if needed == 'tags' else 'parse'}`, for its {needed}")
    if needed not in steps:
        raise InputError(
            f"{who_needs} the layer of {needed}, which the model lacks or the layers chosen omit"
        )


def steps_of(until: Stage, layers: Layers) -> tuple[Step, ...]:
    """All that a run fills in a document."""
    return STEPS[: 1 if until == "tokenize" else 2] + tuple(step for step in STEPS if step in layers)
