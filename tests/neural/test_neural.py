"""The neural extra, on a tiny encoder with random weights that is built here."""

import json
import os
import pickle
import shutil
import zipfile

import numpy as np
import pytest

import textklas
from textklas import TextClassifier
from textklas.errors import ConfigError, ModelFileError

os.environ["HF_HUB_OFFLINE"] = "1"  # Read when the libraries are imported.
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
sentence_transformers = pytest.importorskip("sentence_transformers")

QUICKLY = {"epochs": 12, "learning_rate": 0.002}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Threads only wait for each other on a network this small."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory, topics):
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    words += sorted({word for text in topics.texts for word in text.split()})
    transformers.BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=96,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=32,
        initializer_range=0.06,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    torch.manual_seed(0)
    module = transformers.BertModel(config)
    torch.nn.init.zeros_(module.embeddings.position_embeddings.weight)  # Only noise, here.
    module.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def embedder(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("embedder")
    sentence_transformers.SentenceTransformer(str(encoder)).save(
        str(folder), create_model_card=False
    )
    return folder


@pytest.fixture(scope="module")
def tuned(encoder, topics):
    model = TextClassifier("transformer", config={"encoder": encoder, **QUICKLY})
    return model.fit(topics.texts[:120], topics.labels[:120])


def test_transformer_learns(tuned, topics):
    assert tuned.score(topics.texts[120:], topics.labels[120:]) >= 0.9


def test_transformer_learns_several_labels_a_text(encoder, mixed_topics):
    model = TextClassifier("transformer", config={"encoder": encoder, **QUICKLY, "epochs": 25})
    assert model.fit(*mixed_topics).evaluate(*mixed_topics)["micro_f1"] >= 0.85


def test_transformer_answers_alike_in_any_batch(tuned, topics):
    texts = [*topics.texts[:40], "", "bola " * 200, "asing 👍 \ud83d"]
    alone = np.vstack([tuned.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(tuned.predict_proba(texts), alone, atol=1e-4)
    np.testing.assert_array_equal(tuned.predict(texts), tuned.classes_[alone.argmax(1)])
    assert tuned.predict_proba([]).shape == (0, 3)
    assert tuned.tag([""])["predicted"].isna().all()


def test_same_seed_gives_the_same_transformer(encoder, topics):
    settings = {"encoder": encoder, **QUICKLY, "epochs": 1}
    first, again, other = (
        TextClassifier("transformer", config=settings, seed=seed)
        .fit(*topics)
        .predict_proba(topics.texts)
        .tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("name", ["transformer", "knn", "logreg", "linear"])
def test_model_file_needs_no_folder_and_holds_no_pickle(embedder, topics, tmp_path, name):
    folder = shutil.copytree(embedder, tmp_path / "pretrained")
    settings = {"encoder": folder, **QUICKLY} if name == "transformer" else {"embeddings": folder}
    model = TextClassifier(name, config=settings, tune=False).fit(*topics)
    assert model.score(*topics) >= 0.9
    model.save(tmp_path / "model.tkl")
    shutil.rmtree(folder, ignore_errors=True)  # Windows may still have the weights mapped.
    names = zipfile.ZipFile(tmp_path / "model.tkl").namelist()
    assert any("safetensors" in member for member in names)
    assert not any("pytorch_model" in member or ".pkl" in member for member in names)
    for copy in (textklas.load(tmp_path / "model.tkl"), pickle.loads(pickle.dumps(model))):
        chances = copy.predict_proba(topics.texts)
        np.testing.assert_allclose(chances, model.predict_proba(topics.texts), atol=1e-5)
        assert copy.predict_proba([]).shape == (0, 3)


def test_knn_on_embeddings_equals_brute_force(embedder, topics):
    settings = {"embeddings": embedder, "k": 1, "metric": "cosine"}
    model = TextClassifier("knn", config=settings, tune=False).fit(topics.texts[:25], range(25))
    reference = sentence_transformers.SentenceTransformer(str(embedder))
    vectors = reference.encode(topics.texts[:60], normalize_embeddings=True)
    nearest = (vectors[25:] @ vectors[:25].T).argmax(1)
    np.testing.assert_array_equal(model.predict(topics.texts[25:60]), nearest)


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        (
            "blocks/embeddings/modules.json.bin",
            json.dumps([{"type": "other.Module"}]),
            "names code outside",
        ),
        ("blocks/embeddings/module.py.bin", "", "holds the file 'module.py'"),
        ("blocks/embeddings/../outside.json.bin", "{}", "holds the file '../outside.json'"),
    ],
)
def test_embedder_with_code_or_stray_files_is_refused(embedder, tmp_path, member, content, message):
    model = TextClassifier("knn", config={"embeddings": embedder}).fit(["bola", "nasi"], [0, 1])
    model.save(tmp_path / "good.tkl")
    with (
        zipfile.ZipFile(tmp_path / "good.tkl") as good,
        zipfile.ZipFile(tmp_path / "bad.tkl", "w") as bad,
    ):
        for name, part in ({n: good.read(n) for n in good.namelist()} | {member: content}).items():
            bad.writestr(name, part)
    with pytest.raises(ModelFileError, match=message):
        textklas.load(tmp_path / "bad.tkl")


@pytest.mark.parametrize(("name", "key"), [("transformer", "encoder"), ("knn", "embeddings")])
def test_folder_with_no_model_is_named(topics, tmp_path, name, key):
    with pytest.raises(ConfigError, match="Cannot load the encoder"):
        TextClassifier(name, config={key: tmp_path}).fit(*topics)


def test_commands_train_score_tag_and_distil_a_transformer(
    command, write_csv, encoder, topics, tmp_path
):
    write_csv("topics.csv", text=topics.texts, label=topics.labels)
    (tmp_path / "quick.toml").write_text("epochs = 15\nlearning_rate = 0.002")
    options = ["--classifier", "transformer", "--encoder", encoder, "--config", "quick.toml"]
    assert command("train", "topics.csv", *options, "--json").json()["test"]["accuracy"] >= 0.9
    assert (
        command("evaluate", "model.tkl", "topics.csv", "--json").json()["test"]["accuracy"] >= 0.9
    )
    tagged = command("predict", "model.tkl", "--text", topics.texts[1], "--json").json()
    assert tagged["predicted"] == topics.labels[1]
    distilled = command("distill", "model.tkl", "topics.csv", "-o", "fast.tkl", "--json").json()
    assert distilled["student"]["accuracy"] >= 0.9
