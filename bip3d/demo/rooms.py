"""Generated rooms as a run's data."""

from dataclasses import replace

from bip3d.data.config import DataConfig
from data_shards.rooms import CAMERAS
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import is_finished, write_shards


def with_rooms(data: DataConfig, output: str) -> DataConfig:
    """Generate any missing rooms as shards, and return settings that name them. Validation uses every camera."""
    urls = []
    for split, count, cameras in (("train", data.train_rooms, data.room_cameras), ("val", data.val_rooms, [*CAMERAS])):
        shared = f"{data.rooms}/{split}-{count}-{'-'.join(cameras)}"
        urls.append(url := shared if data.rooms else f"{output}/rooms/{split}")
        if not is_finished(url):
            write_shards(generated_rooms(split, count, cameras), url, description=f"Rooms ({split})")
    return replace(data, train=urls[0], val=urls[1])
