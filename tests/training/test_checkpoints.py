import json
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load

from bip3d.errors import Bip3dError
from bip3d.training.checkpoints import MOMENTS, VERSION, Checkpoints, Position, checkpoint_files, tensor_file
from data_shards.errors import NewerFormatError
from tests.helpers import Setup


@pytest.fixture
def store(rooms):
    bundle = Setup(rooms).bundle

    def store(checkpoints, step, spared=()):
        files = dict(
            checkpoint_files(bundle, [(kind, {"a": torch.full([3], 0.5)}) for kind in MOMENTS], Position(step))
        )
        checkpoints.store(step, files, spared)

    return store


def test_the_two_newest_and_the_best_are_kept_and_an_unfinished_one_is_not_seen(store, tmp_path):
    checkpoints = Checkpoints(str(tmp_path))
    for step in range(1, 6):
        store(checkpoints, step, [2])
    assert checkpoints.steps() == [2, 4, 5]
    Path(checkpoints.folder(5), "checkpoint.json").unlink()
    checkpoint, problems = checkpoints.load_newest()
    assert (checkpoint.position.step, problems) == (4, [])


@pytest.mark.parametrize(
    "name", ["model/model.safetensors", "exp_avg.safetensors", "model/tokenizer.json", "checkpoint.json"]
)
@pytest.mark.parametrize("damage", ["flip", "cut"])
def test_a_damaged_checkpoint_falls_back_but_never_to_nothing(store, tmp_path, name, damage):
    def spoil(step):
        content = (path := Path(checkpoints.folder(step), name)).read_bytes()
        flipped = (
            content.replace(b"1024", b"1025") if name == "checkpoint.json" else content[:-1] + bytes([content[-1] ^ 1])
        )
        path.write_bytes(flipped if damage == "flip" else content[:-9])

    checkpoints = Checkpoints(str(tmp_path))
    for step in (1, 2):
        store(checkpoints, step)
    spoil(2)
    checkpoint, (problem,) = checkpoints.load_newest()
    assert (checkpoint.position.step, f"step-00000002/{name} is damaged" in problem) == (1, True)
    spoil(1)
    with pytest.raises(Bip3dError, match="every checkpoint"):
        checkpoints.load_newest()


def test_a_later_releases_checkpoint_is_not_taken_for_damage(store, tmp_path):
    checkpoints = Checkpoints(str(tmp_path))
    for step in (1, 2):
        store(checkpoints, step)
    (path := Path(checkpoints.folder(2), "checkpoint.json")).write_text(
        json.dumps(json.loads(path.read_text()) | {"version": VERSION + 1})
    )
    with pytest.raises(NewerFormatError):
        checkpoints.load_newest()


@given(
    st.dictionaries(
        st.text("ab.灯", min_size=1),
        st.tuples(st.lists(st.integers(0, 4), max_size=3), st.sampled_from([torch.float32, torch.int64, torch.bool])),
    )
)
def test_safetensors_reads_our_files_as_they_were_when_copied(shapes):
    torch.manual_seed(0)
    tensors = {name: (3 * torch.randn(shape)).to(dtype).transpose(0, -1) for name, (shape, dtype) in shapes.items()}
    file, expected = tensor_file(tensors), {name: tensor.clone() for name, tensor in tensors.items()}
    for tensor in tensors.values():
        tensor.zero_()
    torch.testing.assert_close(load(bytes(file)), expected, rtol=0, atol=0)
