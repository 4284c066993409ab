"""Reads furniture models from the libraries of Debian's package sweethome3d-furniture, which are zip files."""

import configparser
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import cv2
import numpy as np
import trimesh

from bip3d.errors import require

LIBRARIES = Path("/usr/share/sweethome3d/furniture")
PARTS = ("all", "seen", "unseen")
TILE = 128  # pixels across a material's texture
_LARGEST_FILE = 2_000_000  # bytes; larger meshes take seconds to parse

# Each class, and the names that its models have in the libraries.
CLASSES = {
    "backpack": ["Backpack"],
    "bathtub": ["Bath", "Island bath"],
    "bed": ["Bed", "Captain's bed", "Child bed", "Iron bed"],
    "bookcase": ["Bookcase", "Full bookcase"],
    "bottle": ["Beer bottle", "Wine bottle"],
    "cabinet": ["Drawers cabinet", "Dresser with drawers", "Filing cabinet", "Lower cabinet"],
    "chair": ["Chair", "Chair with cushion", "Oak chair", "Plastic chair"],
    "desk": ["Desk", "Wooden desk"],
    "lamp": ["Desk lamp", "Little lamp"],
    "laptop": ["Apple iBook", "Laptop"],
    "microwave": ["Microwave", "Small oven"],
    "mug": ["Coffee mug", "Cup"],
    "nightstand": ["Bedside table"],
    "plant": ["Decorative plant", "Indoor plant", "Plant", "Yucca"],
    "refrigerator": ["Fridge", "Large fridge", "Refrigerator"],
    "sofa": ["Burlap sofa", "Couch", "Sofa", "Sofa 3 seats", "Winchester sofa"],
    "stool": ["Bar stool", "Stool"],
    "stove": ["Cooker", "Large stove", "Stove"],
    "table": ["Oak table", "Round table", "Table", "Wooden table"],
    "television": ["TV", "TV 16:9"],
    "toilet": ["Toilets unit"],
    "trash can": ["Bullet trash can", "Dustbin"],
    "vase": ["Vase"],
    "wardrobe": ["Wardrobe"],
    "washing machine": ["Clothes washing machine", "Washing machine"],
}


@dataclass(frozen=True)
class Model:
    id: str
    creator: str
    licence: str
    size: tuple[float, ...]  # width, depth and height, in metres
    library: Path
    file: str  # the OBJ file inside the library


@dataclass
class Mesh:
    """A model's triangles, in metres around the centre of its box. z is up, and its front faces −y."""

    triangles: np.ndarray  # (n, 3 corners, 3)
    uv: np.ndarray  # (n, 3 corners, 2), in textures' widths
    materials: np.ndarray  # (n,), indices into `tiles`
    tiles: np.ndarray  # (materials, TILE, TILE, 3), uint8 RGB; a plain colour fills its whole tile


def read_catalogue(folder: Path = LIBRARIES) -> dict[str, list[Model]]:
    """Return the models of each class."""
    class_of = {name: label for label, names in CLASSES.items() for name in names}
    models = defaultdict(list)
    for library in sorted(folder.glob("*.sh3f")):
        parser = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False, allow_no_value=True)
        with zipfile.ZipFile(library) as archive:
            parser.read_string("[all]\n" + archive.read("PluginFurnitureCatalog.properties").decode("latin-1"))
            sizes = {f"/{member.filename}": member.file_size for member in archive.infolist()}
        keys = parser["all"]  # They are numbered by model, as in name#12.
        for number in (key.removeprefix("name#") for key in keys if key.startswith("name#")):
            label, file = class_of.get(keys[f"name#{number}"]), keys[f"model#{number}"]
            is_upright, is_indoors = f"modelrotation#{number}" not in keys, keys[f"category#{number}"] != "Exterior"
            if label and is_upright and is_indoors and sizes.get(file, np.inf) <= _LARGEST_FILE:
                size = tuple(float(keys[f"{edge}#{number}"]) / 100 for edge in ("width", "depth", "height"))
                credit = keys[f"id#{number}"], keys[f"creator#{number}"], " ".join(keys["license"].split())
                models[label].append(Model(*credit, size, library, file.removeprefix("/")))
    require(
        models.keys() == CLASSES.keys(),
        f"{folder} lacks the furniture: run `apt-get install sweethome3d-furniture`, or give --furniture FOLDER",
    )
    return dict(models)


def part_of(catalogue: dict[str, list[Model]], part: str) -> dict[str, list[Model]]:
    """Return one of `PARTS`. Every third model of a class is unseen, and a class with one model is in neither part."""
    if part == "all":
        return catalogue
    return {
        label: [model for number, model in enumerate(models) if (number % 3 == 1) == (part == "unseen")]
        for label, models in catalogue.items()
        if len(models) > 1
    }


@cache
def load_mesh(model: Model) -> Mesh:
    with zipfile.ZipFile(model.library) as archive:
        home = PurePosixPath(model.file).parent
        beside = [path for path in map(PurePosixPath, archive.namelist()) if path.parent == home and path.suffix]
        files = {path.name: io.BytesIO(archive.read(str(path))) for path in beside if path.suffix != ".obj"}
        source = io.BytesIO(archive.read(model.file))
    scene = trimesh.load_scene(source, "obj", trimesh.resolvers.ZipResolver(files), process=False)
    parts = [part for part in scene.geometry.values() if isinstance(part, trimesh.Trimesh) and len(part.faces)]
    uv, tiles = zip(*map(_appearance, parts), strict=True)
    x, up, front = np.moveaxis(np.concatenate([part.triangles for part in parts]), -1, 0)
    triangles = np.stack([x, -front, up], -1)
    low, extent = triangles.min((0, 1)), np.ptp(triangles, axis=(0, 1))
    materials = np.arange(len(parts)).repeat([len(part.faces) for part in parts])
    return Mesh(((triangles - low) / extent - 0.5) * model.size, np.concatenate(uv), materials, np.stack(tiles))


def _appearance(part: trimesh.Trimesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the texture coordinates of a part's corners, and its tile."""
    material, uv = getattr(part.visual, "material", None), getattr(part.visual, "uv", None)
    image = getattr(material, "image", None)
    if image is None or uv is None or min(image.size) <= 2:  # trimesh gives a 2×2 image to a part that has none.
        colour = getattr(material, "diffuse", (190, 190, 190))[:3]
        return np.zeros((len(part.faces), 3, 2)), np.full((TILE, TILE, 3), colour, np.uint8)
    tile = cv2.resize(np.asarray(image.convert("RGB")), (TILE, TILE), interpolation=cv2.INTER_AREA)
    return uv[part.faces], tile[::-1]  # OBJ counts rows from the bottom.


def credits_text(models: Iterable[Model]) -> str:
    lines = sorted(f"{model.id}, by {model.creator}. {model.licence}" for model in models)
    return (
        "These rooms show models from the furniture libraries of Sweet Home 3D (https://www.sweethome3d.com), which\n"
        "Emmanuel Puybaret of eTeks prepared. We have arranged, lit and rendered them. The Creative Commons\n"
        "Attribution licences (https://creativecommons.org/licenses/by/3.0) ask you to keep this credit with the\n"
        "pictures. The rooms draw on these models:\n\n" + "\n".join(lines) + "\n"
    )
