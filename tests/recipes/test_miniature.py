"""The real recipes, from end to end, on generated data and with small settings."""

import json
from pathlib import Path

import pytest
import torch
from tokenizers.implementations import BertWordPieceTokenizer
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

import verlan
from recipes.build import Build
from recipes.recipe import languages
from recipes.sources import table
from verlan.engine import LAYERS
from verlan.store import Model

SMALL = Path(__file__).with_name("miniature.toml")
EXAMPLES = {
    "fr": (
        "le chien regarde un livre .",
        "(ROOT (SENT (NP-SUJ (DET le) (NC chien)) (VN (V regarde)) (NP-OBJ (DET un) (NC livre)) (PONCT .)))",
    ),
    "en": (
        "the dog finds every book .",
        "(ROOT (S (NP-SBJ (DT the) (NN dog)) (VP (VBZ finds) (NP (DT every) (NN book))) (. .)))",
    ),
}


@pytest.fixture(scope="module")
def local_encoder(tmp_path_factory):
    """Changes to the recipes that replace the pretrained encoders with a tiny one that reads letters."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz."
    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{one}" for one in letters)]
    tokenizer = BertWordPieceTokenizer({subword: number for number, subword in enumerate(subwords)})
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(subwords), **sizes)).save_pretrained(folder)
    (folder / "changes.toml").write_text(f"[teacher]\nfrozen = 0\nfolder = {json.dumps(str(folder))}\n")
    return folder / "changes.toml"


@pytest.fixture(scope="module", params=languages())
def built(request, miniature, local_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    changes = [SMALL, local_encoder]
    build = Build(request.param, miniature.data, folder, changes=changes, project=miniature.project)
    assert build.run(build.steps(build.recipe.tables)) == list(build.recipe.tables)
    return build


def test_the_recipe_builds_every_part_that_ships(built):
    model = Model.open(built.model_folder)
    model.check()
    assert model.manifest["parts"].keys() >= Model.open(built.code).manifest["parts"].keys()


def test_the_model_has_learned_its_data(built):
    post, tree = EXAMPLES[built.code]
    assert str(verlan.load(built.model_folder, engine="grammar")(post).sentences[0].tree) == tree
    assert verlan.load(built.model_folder, engine="neural")(post).sentences[0].tree.leaves == tuple(
        post.split()
    )


def test_the_neural_part_has_every_layer(built):
    assert verlan.load(built.model_folder).engine.layers == {"spelling", *LAYERS}


def test_each_card_credits_its_steps_sources_and_its_teachers(built):
    parts = Model.open(built.model_folder).manifest["parts"]
    credited = {part: {table().key_of(one["name"]) for one in card["data"]} for part, card in parts.items()}
    assert credited["tagger"] == {corpus.key for corpus in built.recipe.step("tagger").corpora}
    assert parts["grammar"]["build"]["step"] == "self_training"
    assert credited["grammar"] >= credited["neural"] > credited["tagger"]


def test_a_second_run_does_nothing(built):
    assert built.run(built.steps(built.recipe.tables)) == []
