"""Sentence encoders in ONNX: finding their files and settings, and checking that they encode."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from relatum.core.errors import DownloadError, InputError, MissingExtraError, RelatumError
from relatum.core.progress import task
from relatum.files.opening import digest, read_text
from relatum.graph.store.transaction import Draft, Job, checksum
from relatum.graph.vectors.encoder import INPUTS, POOLINGS, TOKENIZER, Encoder, Settings, given, session

WEIGHTS = ("onnx/model.onnx", "model.onnx")
# Where sentence-transformers says how a model is run.
SENTENCE_FILES = [
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
]
OUTPUTS = ("sentence_embedding", "last_hidden_state", "token_embeddings")
DEFAULT_LENGTH, LONGEST = 512, 2048  # In tokens. Attention's memory grows as the square of a window.
PROBES = ["The otter swims.", "A bank lends.", "Rain was falling.", "Kings wear crowns."]


class Files(NamedTuple):
    """`described_in` has the files of sentence-transformers, which a copy may leave to its original."""

    name: str
    weights: Path
    folder: Path
    described_in: Path
    revision: str = ""


def local(path: Path) -> Files:
    """From a model's folder, or its ONNX file."""
    found = [path] if path.is_file() else [path / name for name in WEIGHTS if (path / name).is_file()]
    found = found[:1] or sorted([*path.glob("*.onnx"), *path.glob("onnx/*.onnx")])
    if len(found) != 1:
        advice = "Name one of them." if found else "Export the model to ONNX, or name a file of word vectors."
        raise InputError(f"{path} holds {len(found) or 'no'} .onnx files. {advice}")
    folder = found[0].parent if (found[0].parent / TOKENIZER).is_file() else found[0].parent.parent
    if not (folder / TOKENIZER).is_file():
        raise InputError(f"There is no {TOKENIZER} beside {found[0]}. Copy it from the model's own files.")
    return Files(folder.name, found[0], folder, folder)


def download(name: str) -> Files:
    """Only data is fetched. "OWNER/MODEL@REVISION" names a branch or a commit."""
    try:
        import huggingface_hub as hub
    except ImportError:
        raise MissingExtraError("encoder") from None
    repository, _, revision = name.partition("@")
    wanted = [TOKENIZER, "tokenizer_config.json", "config.json", "README.md", *SENTENCE_FILES]
    wanted += [f"{weights}*" for weights in WEIGHTS]
    try:
        with task(f"Downloading {name}"):
            folder = Path(hub.snapshot_download(repository, revision=revision or None, allow_patterns=wanted))
            described_in, card = folder, folder / "README.md"
            if card.is_file() and not (folder / SENTENCE_FILES[0]).exists():
                originals = np.ravel(
                    hub.ModelCard.load(card, ignore_metadata_errors=True).data.get("base_model") or []
                )
                with suppress(hub.errors.RepositoryNotFoundError):
                    for original in originals[:1].tolist():
                        described_in = Path(
                            hub.snapshot_download(original, allow_patterns=["README.md", *SENTENCE_FILES])
                        )
    except Exception as error:  # The hub's client passes on those of its own HTTP library.
        raise DownloadError(
            f"Cannot download the model {name}: {str(error).strip().splitlines()[0]} "
            "Check its name and the network, or give a folder that holds it."
        ) from error
    if not any((folder / weights).is_file() for weights in WEIGHTS):
        raise InputError(f"{name} has no model.onnx. Name a copy of it in ONNX, or export it to a folder.")
    return local(folder)._replace(name=repository, described_in=described_in, revision=folder.name)


def job(files: Files) -> Job:
    settings = _settings(files)
    # Weights of over 2 GB stand beside the graph, as model.onnx_data.
    paths = [
        files.folder / TOKENIZER,
        *(p for p in files.weights.parent.iterdir() if p.name.startswith(files.weights.name)),
    ]

    def build(draft: Draft) -> None:
        for path in paths:
            shutil.copyfile(path, draft.folder / path.name)
        try:
            checked = _checked(files, draft.folder, settings)
        except RelatumError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no common class.
            cause = str(error).replace(str(draft.folder), files.name).strip().splitlines()[0]
            raise InputError(f"Cannot run {files.name}. Are its files whole? {cause:.300}") from error
        draft.name = files.name
        draft.details.update(
            kind="encoder",
            dimensions=checked.dimensions,
            revision=files.revision,
            sha256={path.name: digest(draft.folder / path.name) for path in paths},
            settings=checked._asdict(),
        )

    options = {key: getattr(settings, key) for key in ("pooling", "max_length", "lower_case", "prompt")}
    return Job("vectors", checksum(paths), build, options)


def _json(path: Path) -> Any:
    try:
        return json.loads(read_text(path)) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}. Is it whole?") from None


def _settings(files: Files) -> Settings:
    """The model's own. One that states none is read as sentence-transformers would: by its mean."""
    _, pooling, sentence, prompts = (_json(files.described_in / name) for name in SENTENCE_FILES)
    modes = [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, value in pooling.items()
        if key.startswith("pooling_mode_") and value
    ]
    mode = "+".join(modes or np.ravel(pooling.get("pooling_mode", "mean")))
    if mode not in POOLINGS:
        raise InputError(f"{files.name} pools by {mode}, and relatum only by {', '.join(POOLINGS)}.")
    limits = (
        _json(files.folder / "tokenizer_config.json").get("model_max_length"),
        _json(files.folder / "config.json").get("max_position_embeddings"),
    )
    length = sentence.get("max_seq_length") or min(filter(None, limits), default=DEFAULT_LENGTH)
    prompt = (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), "")
    return Settings(
        files.weights.name, mode, min(int(length), LONGEST), bool(sentence.get("do_lower_case")), prompt
    )


def _checked(files: Files, folder: Path, settings: Settings) -> Settings:
    """The settings, with what only running the model shows."""
    running = session(folder / settings.file)
    inputs = {own.name for own in running.get_inputs()}
    outputs = {own.name: own.shape for own in running.get_outputs()}
    output = next((name for name in OUTPUTS if name in outputs), None)
    if output is None or not {"input_ids"} <= inputs <= INPUTS.keys():
        raise InputError(
            f"{files.name} is not a text encoder: it takes {', '.join(sorted(inputs)[:4])} and gives "
            f"{', '.join([*outputs][:4])}. Choose a model for sentence similarity or feature extraction."
        )
    modules = [module.get("type", "") for module in _json(files.described_in / SENTENCE_FILES[0])]
    if output != OUTPUTS[0] and any(kind.endswith("Dense") for kind in modules):
        raise InputError(f"{files.name} has a dense layer that its ONNX file lacks. Export the whole model.")
    width = running.run([output], given(running, np.ones((1, 2), np.int64)))[0].shape[-1]
    settings = settings._replace(output=output, dimensions=int(width))
    encoder = Encoder(folder, settings)
    together, alone = encoder.encode(PROBES), np.concatenate([encoder.encode([text]) for text in PROBES])
    if not np.isfinite(encoder.encode([*PROBES, "a " * settings.max_length])).all():
        raise InputError(f"{files.name} gives vectors that are not numbers. Choose another of its files.")
    return settings._replace(batches=bool((together == alone).all()))
