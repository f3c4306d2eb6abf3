"""Files of word vectors and sentence encoders, whole and broken."""

import gzip
import hashlib
import json
import shutil
import sys

import numpy as np
import onnx
import pytest
from web_server import Reply, WebServer

import relatum

VECTORS = {"dog": [1, 0, 0], "Café": [0.6, 0.8, 0], "ice_cream": [0, -2.5e-1, 0], "null": [0, 0, 3]}
LINES = [f"{word} {' '.join(map(str, row))}\n" for word, row in VECTORS.items()]
BINARY = [word.encode() + b" " + np.array(row, "<f4").tobytes() for word, row in VECTORS.items()]
FILES = {
    "glove.txt": "".join(LINES).encode(),
    "word2vec.txt": ("4 3\n" + "".join(LINES)).encode(),
    "fasttext.vec": ("4 3\n" + "".join(LINES).replace("\n", " \n")).encode(),
    "windows.txt": ("\ufeff4 3\n" + "".join(LINES) + "\n").replace("\n", "\r\n").encode(),
    "tabs.tsv": "".join(LINES).replace(" ", "\t").replace("_", " ").encode(),
    "word2vec.bin": b"4 3\n" + b"\n".join(BINARY) + b"\n",
    "gensim.bin.gz": gzip.compress(b"4 3\n" + b"".join(BINARY)),
    "numberbatch.txt.gz": gzip.compress(("5 3\n/c/de/dog 0 1 0\n/c/en/" + "/c/en/".join(LINES)).encode()),
}


@pytest.fixture
def empty(tmp_path):
    return relatum.open(tmp_path / "store")


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_vectors(empty, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert empty.ingest_vectors(tmp_path / name)["checksum"] == hashlib.sha256(FILES[name]).hexdigest()
    (tmp_path / name).unlink()
    scores = empty.matrix(["café"], ["Dogs", "ice cream", "null", "cat"], "embedding")
    np.testing.assert_allclose(scores[0], [0.6, -0.8, 0, np.nan], atol=1e-3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILES["glove.txt"][:-3], "line 4: it has 2 numbers, where the others have 3"),
        (b"a 1 2 3\nb 1 2 3 4\n", "line 2: it has 4 numbers"),
        (b"a 1 2 3\nb 1 x 3\n", "line 2: 'x' is not a number"),
        (b"a 1 2 3\nb 1 nan 3\n", "'b' is not all numbers"),
        (b"5 3\n" + FILES["glove.txt"], "has 4 vectors, and its first line says 5"),
        (FILES["word2vec.bin"][:-6], "cut off"),
        (b"word,x,y\n", "not a file of word2vec"),
        (b"PK\3\4", "Unpack it"),
        (b"a" + b" 1" * 5000, "at most 4,096"),
        (b"", "holds no vectors"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_and_the_store_kept(empty, tmp_path, content, message):
    (tmp_path / "good.txt").write_bytes(FILES["glove.txt"])
    (tmp_path / "bad.txt").write_bytes(content)
    before = empty.ingest_vectors(tmp_path / "good.txt")
    with pytest.raises(relatum.InputError, match=message):
        empty.ingest_vectors(tmp_path / "bad.txt", replace=True)
    assert relatum.open(tmp_path / "store").info()["sources"] == {"vectors": before}


@pytest.mark.parametrize("name", ["nowhere/vectors.txt", "tests/minilm", "minilm"])
def test_a_mistyped_path_is_not_sent_to_the_hub(empty, tmp_path, monkeypatch, name):
    (tmp_path / "tests").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(relatum.InputError, match="no file or folder"):
        empty.ingest_vectors(name)


@pytest.fixture
def folder(minilm, tmp_path):
    return shutil.copytree(minilm, tmp_path / "model")


def test_the_models_own_pooling_and_length_are_followed(empty, folder):
    (folder / "1_Pooling/config.json").write_text(
        '{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}'
    )
    settings = empty.ingest_vectors(folder)["details"]["settings"]
    assert (settings["pooling"], settings["max_length"], settings["batches"]) == ("cls", 256, True)


def test_a_quantised_model_reads_each_text_alone(empty, folder):
    assert not empty.ingest_vectors(folder / "onnx/model_quantized.onnx")["details"]["settings"]["batches"]


def cut_off(folder):
    (folder / "onnx/model.onnx").write_bytes((folder / "onnx/model.onnx").read_bytes()[:1_000_000])


def classifier(folder):
    ids, logits = (
        onnx.helper.make_tensor_value_info(name, 7, [None, None]) for name in ("input_ids", "logits")
    )
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Identity", ["input_ids"], ["logits"])], "g", [ids], [logits]
    )
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 14)])
    onnx.save(model, folder / "onnx/model.onnx")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (cut_off, "Are its files whole"),
        (classifier, "not a text encoder"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "Are its files whole"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda folder: shutil.rmtree(folder / "onnx"), "no .onnx files"),
        (lambda folder: (folder / "modules.json").write_text('[{"type": "models.Dense"}]'), "dense layer"),
    ],
)
def test_a_bad_model_is_refused_and_the_store_kept(empty, folder, spoil, message):
    spoil(folder)
    with pytest.raises(relatum.InputError, match=message):
        empty.ingest_vectors(folder)
    assert not empty.info()["sources"]


def test_without_the_extra_the_message_names_it(empty, minilm, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(relatum.MissingExtraError, match="encoder"):
        empty.ingest_vectors(minilm)
    assert not empty.info()["sources"]


def hub_files(name, commit, files):
    """What the hub serves for a model."""
    listing = [
        {"type": "file", "path": path, "size": len(body), "oid": hashlib.sha1(body).hexdigest()}
        for path, body in files.items()
    ]
    about = {"id": name, "sha": commit, "siblings": [{"rfilename": path} for path in files]}
    served = {f"/api/models/{name}{end}": json.dumps(about).encode() for end in ("", "/revision/main")}
    served[f"/api/models/{name}/tree/{commit}"] = json.dumps(listing).encode()
    for entry in listing:
        headers = {"X-Repo-Commit": commit, "ETag": f'"{entry["oid"]}"'}
        served[f"/{name}/resolve/{commit}/{entry['path']}"] = Reply(200, files[entry["path"]], headers)
    return served


def test_a_model_comes_from_the_hub_by_name_and_then_works_offline(cli, minilm, tmp_path):
    own = {name: (minilm / name).read_bytes() for name in ("tokenizer.json", "onnx/model.onnx")}
    own |= {"README.md": b"---\nbase_model: makers/original\n---\n", "modeling.py": b"raise SystemExit"}
    original = {"modules.json": b"[]", "sentence_bert_config.json": b'{"max_seq_length": 200}'}
    with WebServer(
        hub_files("copiers/copy", "a" * 40, own) | hub_files("makers/original", "b" * 40, original)
    ) as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hub")}
        assert (
            "Cannot download"
            in cli("ingest", "vectors", "copiers/lost", store=tmp_path / "s", env=env).stderr
        )
        done = cli("ingest", "vectors", "copiers/copy", store=tmp_path / "s", env=env)
        assert done.returncode == 0, done.stderr
        assert not any(request.path.endswith(".py") for request in hub.requests)
    shutil.rmtree(tmp_path / "hub")
    kb = relatum.open(tmp_path / "s")
    details = kb.info()["sources"]["vectors"]["details"]
    assert (details["revision"], details["settings"]["max_length"]) == ("a" * 40, 200)
    assert details["sha256"]["model.onnx"] == hashlib.sha256(own["onnx/model.onnx"]).hexdigest()
    assert kb.score("covid", "influenza", "embedding") > 0.4
