"""Time sharding and loading on ScanNet-sized frames of a generated room. Run it as `python -m benchmarks.loading`."""

import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.proxy import Proxy
from bip3d.data.collate import Batch
from bip3d.data.config import DataConfig
from bip3d.data.datasets import open_data
from bip3d.data.loader import TrainingLoader
from bip3d.data.prompts import PromptEncoder, build_tokenizer
from bip3d.data.sample import SampleBuilder
from bip3d.data.statistics import measure
from bip3d.data.transforms import CameraConfig
from bip3d.losses.config import LossConfig
from bip3d.losses.denoising import noisy_copies
from cluster.services import free_ports, s3_store
from data_shards.classes import embodiedscan_classes
from data_shards.io import storage
from data_shards.rooms.cameras import photograph
from data_shards.rooms.plan import furnish
from data_shards.rooms.render import Scene
from data_shards.scan import Description, Frame, LazyFrames, Scan, Source, pinhole
from data_shards.shards.format import COLOR, DEPTH
from data_shards.shards.reader import ShardSet
from data_shards.shards.tars import Receipt
from data_shards.shards.writer import seal, write_shards
from data_shards.sources.parsing import Cameras, Folder, read_frame

FRAMES, VIEWS, SAMPLES = 200, 18, 30
CAMERAS = Cameras(pinhole(1170, 1168, 647.7, 483.7), pinhole(577.6, 578.7, 318.9, 242.7))


def scannet_like(folder: Path) -> Scan:
    """Save 20 views as ScanNet's files, with sensor noise, and return a scan that reads each ten times."""
    random = np.random.default_rng(0)
    room = furnish(random)
    scene, readers = Scene(room, random), []
    assert CAMERAS.depth is not None
    for number, shot in enumerate(photograph(room, 20, random)):
        color = 255 * scene.render(CAMERAS.color, shot.camera_to_world, 968, 1296)[0]
        color += cv2.GaussianBlur(random.normal(0, 6, color.shape).astype(np.float32), (0, 0), 1.5)
        depth = 1000 * scene.render(CAMERAS.depth, shot.camera_to_world, 480, 640)[1]
        depth += cv2.GaussianBlur(random.normal(0, 8, depth.shape), (0, 0), 3)
        paths = folder / f"{number}.jpg", folder / f"{number}.png"
        cv2.imwrite(paths[0], color.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])
        cv2.imwrite(paths[1], depth.astype(np.uint16))
        readers.append(partial(_read, paths, shot.camera_to_world, list(shot.visible)))
    boxes, labels = np.array([item.box for item in room.items]), [item.label for item in room.items]
    texts = [
        Description("the chair that is nearest to the table", n, [0], ["chair"], [[[4, 9]]]) for n in range(FRAMES)
    ]
    return Scan("scannet/0", LazyFrames(readers * (FRAMES // 20)), boxes, labels, descriptions={"vg": texts})


def _read(paths: tuple[Path, Path], pose: np.ndarray, visible: list[int]) -> Frame:
    return replace(read_frame(Folder(1000), *paths, CAMERAS, pose), visible=visible)


def batches(url: str) -> Iterator[Batch]:
    """Measure one loader with the paper's settings."""
    data = DataConfig(train=url, val=url)
    shards = open_data(data, "detection")[0]
    maker, encoder = (
        SampleBuilder(shards.classes, data, CameraConfig(), partial(noisy_copies, config=LossConfig())),
        build_tokenizer(shards.classes),
    )
    return TrainingLoader(shards, maker, PromptEncoder(encoder, 512), 0, range(10**6), 1, 1).batches()


def seconds_each(work: Callable[[], object], count: int) -> float:
    began = time.perf_counter()
    for _ in range(count):
        work()
    return (time.perf_counter() - began) / count


def against_bare_decoding(url: str) -> None:
    fetched = ShardSet(url).scan(0).fetch(range(VIEWS))
    move = np.array([[1.25, 0, -20], [0, 1, -30]])

    def bare() -> None:
        for members in fetched:
            for name, flags in ((COLOR, cv2.IMREAD_COLOR_RGB), (DEPTH, cv2.IMREAD_UNCHANGED)):
                image = cv2.imdecode(np.frombuffer(members[name], np.uint8), flags)
                assert image is not None
                cv2.warpAffine(image, move, (512, 512), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])  # Threads that start from here on inherit it.
    ours = partial(next, batches(url))
    ours()
    pairs = [(seconds_each(bare, 10), seconds_each(ours, 10)) for _ in range(15)]
    os.sched_setaffinity(0, cores)
    floor, sample = map(statistics.median, zip(*pairs, strict=True))
    print(f"one sample, one core: {sample:.3f} s = {sample / floor:.2f}× its bare decode and warp ({floor:.3f} s)")


def from_s3(url: str, folder: Path) -> None:
    store = s3_store(folder, free_ports(1)[0], "benchmark", "benchmark")
    with store as variables, Proxy(variables["AWS_ENDPOINT_URL"]) as proxy:
        os.environ.update(variables, AWS_ENDPOINT_URL=proxy.url)
        storage.make_folder("s3://shards/set")
        for path in Path(url).iterdir():
            storage.write_file(f"s3://shards/set/{path.name}", path.read_bytes())
        shards, before = ShardSet("s3://shards/set"), proxy.bytes.value
        used = sum(len(content) for members in shards.scan(0).fetch(range(VIEWS)) for content in members.values())
        print(f"bytes fetched: {(proxy.bytes.value - before) / used:.3f}× the {used / 1e6:.1f} MB used")

        proxy.delay.value = 0.05
        local, remote = (partial(next, batches(place)) for place in (url, shards.url))
        rates = []
        for _ in range(5):
            for work in (local, remote):
                seconds_each(work, 6)  # This drains what was prefetched while the loader was idle.
                rates.append(1 / seconds_each(work, SAMPLES))
        disk, s3 = statistics.median(rates[::2]), statistics.median(rates[1::2])
        print(f"S3 with 50 ms added: {s3:.1f} samples/s = {s3 / disk:.0%} of disk's {disk:.1f}")


def large_index(url: str, folder: Path, scans: int) -> None:
    """Every scan gets its own entry and shard, which is a link to the same tar."""
    one = ShardSet(url)
    folder.mkdir()
    receipts = []
    for number in range(scans):
        (folder / (name := f"shard-{number:05d}.tar")).hardlink_to(Path(url, one.shards[0].name))
        entry = vars(one.index[0]) | {"id": f"scannet/scene{number:05d}_00"}
        receipts.append(Receipt(name, "", one.shards[0].bytes, one.shards[0].crc32, [entry]))
    seal(Source("", one.classes), str(folder), receipts, {})
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        first, grown, anchors = pool.submit(_start_loader, str(folder)).result()
    print(
        f"{scans} scans, {scans * FRAMES} frames and descriptions: first batch in {first:.2f} s, "
        f"{grown / 1e6:.0f} MB beyond the imports; a new model's anchors take {anchors:.1f} s more"
    )


def _start_loader(url: str) -> tuple[float, int, float]:
    def memory(name: str) -> int:
        return 1024 * int(Path("/proc/self/status").read_text().partition(f"{name}:")[2].split()[0])

    before, began = memory("VmRSS"), time.perf_counter()
    next(stream := batches(url))
    first = time.perf_counter() - began
    sum(1 for _ in islice(stream, SAMPLES))
    grown = memory("VmHWM") - before
    return (
        first,
        grown,
        seconds_each(lambda: measure(open_data(DataConfig(url, url), "detection")[0], CameraConfig()), 1),
    )


def main() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        folder, url = Path(name), f"{name}/set"
        scan = scannet_like(folder)
        source = Source("benchmark", embodiedscan_classes()["classes"], {scan.id: partial(replace, scan)})
        print(f"sharding: {FRAMES / seconds_each(lambda: write_shards(source, url), 1):.0f} frames/s")
        against_bare_decoding(url)
        from_s3(url, folder)
        for scans in (5000, 50000):
            large_index(url, folder / str(scans), scans)


if __name__ == "__main__":
    main()
