"""The folder that `bip3d export` writes: ONNX graphs, a tokenizer, and a description. See docs/export.md."""

from pathlib import Path

from data_shards.io import storage

FORMAT, VERSION, DESCRIPTION = "bip3d-export", 1, "export.json"
GRAPHS = IMAGES, SCENE, TEXT, DECODER = "images.onnx", "scene.onnx", "text.onnx", "decoder.onnx"


def is_export(name: Path | str) -> bool:
    if str(name).startswith(("s3://", "s3a://")):
        return DESCRIPTION in storage.listing(str(name).rstrip("/"))
    return Path(name, DESCRIPTION).expanduser().is_file()
