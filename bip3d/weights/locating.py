"""Finds a model's files from its path, its URL or its Hugging Face name, and downloads them if they are remote."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bip3d.errors import Bip3dError
from bip3d.weights.description import FILES
from bip3d.weights.hub import fetching, is_hub_name
from data_shards.errors import DataError
from data_shards.io import storage
from data_shards.sources.parsing import parsing

# The authors' file names. Their first release has only the checkpoint, and their second the other two.
WEIGHTS, CONFIG, CHECKPOINT = "model.safetensors", "model.config.json", "model_checkpoint.pth"
_WEIGHT_SUFFIXES = (".pth", ".pt", ".safetensors")
_COMPANIONS = (FILES[0], CONFIG, "tokenizer.json", "tokenizer_config.json", "vocab.txt")  # may lie beside the weights
_HUB_URL = re.compile(
    r"(?:hf://|https://(?:huggingface|hf)\.co/)([\w.-]+/[\w.-]+)(?:/(?:tree|blob|resolve)/main)?(/.*)?"
)


@contextmanager
def located(name: Path | str) -> Iterator[Path]:
    """Yield the model's folder or weights file on this machine. A remote one is downloaded first."""
    name = str(name).rstrip("/") or "/"
    if on_hub := _on_hub(name):
        yield _from_hub(*on_hub)
    elif "://" in name:
        with tempfile.TemporaryDirectory(prefix="bip3d-") as scratch:
            yield _from_url(name, Path(scratch))
    else:
        yield Path(name).expanduser()


def lasting_name(name: str) -> str:
    """Return a form of the name that means the same model in any working directory."""
    return name if _on_hub(name) else storage.absolute(name)


class AuthorsConfig(NamedTuple):
    """What we need from the authors' `model.config.json`. None means that it does not say."""

    anchor_file: str | None = None  # the path that the anchors had on the authors' machine
    depth_weighted: bool | None = None


def read_authors_config(path: Path) -> AuthorsConfig:
    if not path.is_file():
        return AuthorsConfig()
    with parsing(path):
        decoder = json.loads(path.read_bytes())["decoder"]
        anchor, weighted = decoder["instance_bank"].get("anchor"), decoder["deformable_model"].get("with_depth")
        if not isinstance(anchor, str | None) or not isinstance(weighted, bool | None):
            raise ValueError("anchor should be a file name, and with_depth true or false")
    return AuthorsConfig(anchor, weighted)


def _on_hub(name: str) -> tuple[str, str] | None:
    """Return the Hugging Face repository that `name` means, and the path inside it."""
    if match := _HUB_URL.fullmatch(name):
        return match[1], (match[2] or "").strip("/")
    match = re.fullmatch(r"([^/]+/[^/]+)(?:/([\w/-]+\.pth))?", name)
    return (match[1], match[2] or "") if match and is_hub_name(match[1]) else None


def _from_hub(repository: str, inside: str) -> Path:
    from huggingface_hub import snapshot_download

    prefix = f"{inside}/" if inside else ""
    weights = [inside] if inside.endswith(_WEIGHT_SUFFIXES) else [prefix + WEIGHTS, prefix + CHECKPOINT]
    with fetching(repository, ". If it was meant as a folder, there is none of that name"):
        return Path(snapshot_download(repository, allow_patterns=[*weights, "*.json", "*.npy", "*vocab.txt"]), inside)


def _from_url(url: str, scratch: Path) -> Path:
    """Download a model folder, or a weights file with the files beside it, into `scratch`."""
    folder, _, file = url.rpartition("/") if url.endswith(_WEIGHT_SUFFIXES) else (url, "", "")
    # The copy keeps the folder's name, because in the authors' first release it states the task and the aggregation.
    copy = scratch / (re.sub(r"\W", "_", folder.rpartition("/")[2]) or "model")
    copy.mkdir()
    weights = [file] if file else [WEIGHTS, CHECKPOINT]
    if not _download(folder, weights, copy):
        is_run = not folder.startswith("http") and "model" in storage.listing(folder)
        hint = f"; did you mean {folder}/model?" if is_run else ""
        raise Bip3dError(f"{url} is not a model: there is no {file or WEIGHTS}, or it cannot be reached{hint}")
    _download(folder, _COMPANIONS, copy)
    if not (copy / FILES[0]).exists():
        with suppress(DataError):  # The importer names a damaged config or missing anchors, if it needs them.
            _download(folder, _anchor_paths(folder, read_authors_config(copy / CONFIG)), copy)
    return copy / file


def _anchor_paths(folder: str, config: AuthorsConfig) -> list[str]:
    """Return the places, relative to a remote folder of the authors' weights, where its anchors may be."""
    if config.anchor_file is None:
        return [name for name in storage.listing(f"{folder}/") if name.endswith(".npy")]
    named = PurePosixPath(config.anchor_file)
    subfolder = named.parent.name
    return [named.name] if subfolder in ("", "..") else [f"{subfolder}/{named.name}", named.name]


def _download(folder: str, paths: Iterable[str], into: Path) -> list[str]:
    """Download those of `paths` that exist, and return them. Each is asked for, as a web server may list no folder."""
    present = [path for path in paths if storage.retried(f"{folder}/{path}", lambda fs, remote: fs.exists(remote))]
    for path in present:
        local = str(into / PurePosixPath(path).name)
        storage.retried(f"{folder}/{path}", lambda fs, remote, local=local: fs.get_file(remote, local))  # type: ignore[misc]
    return present
