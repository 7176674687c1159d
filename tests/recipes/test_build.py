"""What a build skips, redoes, resumes, records and refuses. Only the quick steps run."""

import os
import re
import shutil
from pathlib import Path

import pytest

from recipes import __main__ as command
from recipes import grammar, inputs, noisiness
from recipes.build import Build
from recipes.sources import table
from verlan.errors import InputError
from verlan.store import Model

STEPS = ["raw_text", "tokenizer", "clusters", "noisiness", "grammar"]


@pytest.fixture
def data(miniature, tmp_path):
    return shutil.copytree(miniature.data, tmp_path / "data")


@pytest.fixture
def run(data, miniature, tmp_path):
    def run(steps=STEPS, change="", **options):
        (tmp_path / "change.toml").write_text(change)
        changes = [Path(__file__).with_name("miniature.toml"), tmp_path / "change.toml"]
        build = Build("fr", data, tmp_path / "build", changes=changes, project=miniature.project, **options)
        return build.run(build.steps(steps))

    return run


def test_only_the_steps_whose_inputs_changed_run_again(run, data, tmp_path):
    assert run() == STEPS
    os.utime(data / "fr/sequoia/train.mrg", (0, 0))
    assert run() == []
    assert run(change="[clusters.settings]\nclusters = 4") == ["clusters", "grammar"]
    assert run() == ["clusters", "grammar"]
    # A new test sentence that no post repeats leaves the raw text as it was, and so all that comes after.
    with (data / "fr/sequoia/test.mrg").open("a") as file:
        file.write("( (SENT (I salut)))\n")
    assert run() == ["raw_text"]
    with (data / "fr/sequoia/train.mrg").open("a") as file:
        file.write("( (SENT (I salut)))\n")
    assert run() == STEPS[1:]


def test_a_damaged_result_is_built_again(run, tmp_path):
    run()
    (tmp_path / "build/steps/fr/noisiness/model/noisiness.npz").write_bytes(b"")
    assert run() == ["noisiness"]
    Model.open(tmp_path / "build/fr").check()


def test_a_change_to_code_that_a_step_imports_makes_it_stale(tmp_path, monkeypatch):
    monkeypatch.setitem(inputs._PACKAGES, "recipes", tmp_path)
    (tmp_path / "step.py").write_text("import json\ndef build():\n    from recipes import near\n")
    (tmp_path / "near.py").write_text("from recipes.far import x\n")
    digests = [inputs.code_digest("recipes.step")]
    for name in ("unrelated.py", "far.py", "far.toml"):
        (tmp_path / name).write_text("x = 1\n")
        inputs._imported_files.cache_clear()
        digests.append(inputs.code_digest("recipes.step"))
    assert digests[0] == digests[1] != digests[2] != digests[3]


def test_an_interrupted_build_resumes_from_its_checkpoints(run, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(grammar, "write_product", interrupt)
        run()
    monkeypatch.setattr("verlan.grammar.training.Trainer.cycle", lambda *_: pytest.fail("trained again"))
    assert run() == ["grammar"]
    assert "grammar" in Model.open(tmp_path / "build/fr")
    assert not list(tmp_path.glob("build/steps/fr/*.partial"))


def test_a_step_that_fails_leaves_its_earlier_result(run, data, tmp_path, monkeypatch):
    run(["noisiness"])
    before = Model.open(tmp_path / "build/fr").digest
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(noisiness, "build", lambda *_: 1 / 0)
        run(["noisiness"], '[noisiness]\nedited = "fr-informal"')
    assert run(["noisiness"]) == []
    assert Model.open(tmp_path / "build/fr").digest == before


def test_the_manifest_records_the_commit_the_settings_and_the_sources(run, tmp_path):
    run()
    card = Model.open(tmp_path / "build/fr").manifest["parts"]["grammar"]
    assert re.fullmatch(r"[0-9a-f]{40}(-dirty)?|unknown .*", card["build"]["commit"])
    assert card["build"]["settings"]["treebanks"] == ["sequoia", "fr-informal"]
    assert card["settings"]["cycles"] == card["build"]["settings"]["settings"]["cycles"] == 1
    assert card["build"]["inputs"].keys() == {
        "sequoia",
        "fr-informal",
        "[clusters]",
        "language tables",
        "code",
    }
    assert card["data"] == [table().sources[key].card for key in ("sequoia", "fr-informal")]


def test_a_step_needs_its_earlier_steps_or_a_model_that_has_their_parts(run, tmp_path):
    with pytest.raises(InputError, match="grammar needs clusters, which is not built yet"):
        run(["grammar"])
    with pytest.raises(InputError, match=r"tweets\.txt\.gz: missing; list fr-tweets under \[raw_text\]"):
        run(["tokenizer", "register"])
    shipped = Model.open("fr")
    assert run(["grammar"], base=shipped) == ["grammar"]
    parts = Model.open(tmp_path / "build/fr").manifest["parts"]
    assert {part for part, card in shipped.manifest["parts"].items() if parts[part] != card} == {
        "tokenizer",
        "grammar",
    }


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        command.main(list(map(str, arguments)))
    assert stop.value.code == 2
    return capsys.readouterr().err


def test_every_missing_file_is_named_with_its_address_before_anything_is_built(data, tmp_path, capsys):
    (data / "fr/lexicons/Lexique383.txt.gz").unlink()
    shutil.rmtree(data / "en/masc")
    lines = refusal(capsys, data, tmp_path / "build", "--only", "lexicon", "noisiness").splitlines()
    assert [Path(line.partition(": ")[0]).name for line in lines] == ["original", "Lexique383.txt.gz"]
    assert lines[0].endswith("from https://github.com/oanc/masc")
    assert not (tmp_path / "build").exists()


def test_the_command_refuses_to_harm_a_folder_or_to_ship_a_partial_run(data, tmp_path, capsys):
    assert "is not the result of a build" in refusal(capsys, data, data)
    assert "a full run" in refusal(capsys, data, tmp_path / "build", "--only", "lexicon", "--ship")
    assert "the steps are raw_text, tokenizer" in refusal(
        capsys, data, tmp_path / "build", "--only", "lexikon"
    )


def test_shipping_replaces_the_packages_model_and_rewrites_the_notices(data, tmp_path, monkeypatch):
    recipes, package = tmp_path / "recipes", tmp_path / "models"
    recipes.mkdir()
    (recipes / "fr.toml").write_text('[noisiness]\nedited = "sequoia"\n')
    Model.create(package / "fr", "fr").write("outdated", {})
    (tmp_path / "docs").mkdir()
    (tmp_path / "pyproject.toml").write_text('license = "MIT"\n')
    monkeypatch.setattr("recipes.recipe.RECIPES", recipes)
    monkeypatch.setattr("recipes.notices.PROJECT", tmp_path)
    for module in ("recipes.__main__", "recipes.notices", "verlan.store"):
        monkeypatch.setattr(f"{module}.SHIPPED", package)
    command.main([str(data), str(tmp_path / "build"), "--ship"])
    assert sorted(path.name for path in (package / "fr").iterdir()) == ["manifest.json", "noisiness.npz"]
    assert "Used in: noisiness" in (tmp_path / "NOTICE").read_text("utf-8")
    assert (tmp_path / "pyproject.toml").read_text() == 'license = "MIT AND LGPLLR"\n'
