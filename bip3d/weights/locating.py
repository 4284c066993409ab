"""From a model's path, URL or Hugging Face name to files that can be opened."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download

from bip3d.errors import Bip3dError
from bip3d.weights.folder import FILES
from bip3d.weights.pretrained import fetching
from data_shards.io import storage

WEIGHTS, CONFIG, CHECKPOINT = (
    "model.safetensors",
    "model.config.json",
    "model_checkpoint.pth",
)  # as the authors name them
_WEIGHT_SUFFIXES = (".pth", ".pt", ".safetensors")
_COMPANIONS = (CONFIG, "tokenizer.json", "tokenizer_config.json", "vocab.txt")
_HUB_URL = re.compile(
    r"(?:hf://|https://(?:huggingface|hf)\.co/)([\w.-]+/[\w.-]+)(?:/(?:tree|blob|resolve)/main)?(/.*)?"
)


def lasting_name(name: str) -> str:
    """Return a form that means the same model in any working directory."""
    return name if _on_hub(name) else storage.absolute(name)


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


def _on_hub(name: str) -> tuple[str, str] | None:
    """Return the repository, and the path inside it. A slip in a local path must not be sent anywhere."""
    if match := _HUB_URL.fullmatch(name):
        return match[1], (match[2] or "").strip("/")
    match = re.fullmatch(r"((\w[\w.-]*)/\w[\w.-]*)(?:/([\w/-]+\.pth))?", name)
    return (match[1], match[3] or "") if match and not Path(match[2]).exists() else None


def _from_hub(repository: str, inside: str) -> Path:
    prefix = f"{inside}/" * bool(inside)
    wanted = [inside] if inside.endswith(_WEIGHT_SUFFIXES) else [prefix + WEIGHTS, prefix + CHECKPOINT]
    with fetching(repository, ". If it was meant as a folder, there is none of that name"):
        return Path(snapshot_download(repository, allow_patterns=[*wanted, "*.json", "*.npy", "*vocab.txt"]), inside)


def _from_url(url: str, scratch: Path) -> Path:
    """Keep the folder's name, which for the authors' first release says what kind of model it holds."""
    folder, _, file = url.rpartition("/") if url.endswith(_WEIGHT_SUFFIXES) else (url, "", "")
    (copy := scratch / (re.sub(r"\W", "_", folder.rpartition("/")[2]) or "model")).mkdir()
    wanted = {file, *_COMPANIONS} if file else {*FILES, CHECKPOINT, *_COMPANIONS}
    if url.startswith("http"):  # A web server need not list its folders.
        present = {name for name in wanted if storage.retried(f"{folder}/{name}", lambda fs, path: fs.exists(path))}
    else:
        present = set(storage.listing(folder))
    if not any(name == file or name in (WEIGHTS, CHECKPOINT) for name in present & wanted):
        hint = f"; did you mean {folder}/model?" if "model" in present else ""
        raise Bip3dError(f"{url} is not a model: there is no {file or WEIGHTS}, or it cannot be reached{hint}")
    for name in (name for name in present if name in wanted or name.endswith(".npy")):
        storage.retried(f"{folder}/{name}", lambda fs, path, name=name: fs.get_file(path, str(copy / name)))  # type: ignore[misc]
    return copy / file
