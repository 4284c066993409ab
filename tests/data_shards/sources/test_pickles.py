import os
import pickle
from collections import OrderedDict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from data_shards.errors import DataError
from data_shards.sources.pickles import load_pickle

numbers = arrays.arrays(arrays.floating_dtypes() | arrays.integer_dtypes(), arrays.array_shapes(min_side=0, max_side=3))


@given(numbers, st.integers(2, 5), st.booleans())
def test_arrays_come_back_in_every_protocol(tmp_path, array, protocol, swapped):
    array = array.swapaxes(0, -1)[..., ::1] if swapped else array
    content = OrderedDict(array=array, scalar=np.float32(1.5), name=np.str_("bed"), objects=np.array([1, 2], object))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(content, protocol))
    found = load_pickle(tmp_path / "a.pkl")
    np.testing.assert_array_equal(np.asarray(found["array"]), array)
    assert (found["scalar"], found["name"], np.asarray(found["objects"], int).tolist()) == (1.5, "bed", [1, 2])


def test_code_is_refused_and_not_run(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "a.pkl").write_bytes(pickle.dumps({"data_list": [Call()]}))
    with pytest.raises(DataError, match=r"a\.pkl is refused: it holds code \(posix\.mkdir\)"):
        load_pickle(tmp_path / "a.pkl")
    assert not (tmp_path / "ran").exists()


@given(st.floats(0, 0.999))
def test_a_cut_file_is_named(tmp_path, share):
    content = pickle.dumps({"pose": np.eye(4), "ids": [np.int64(3)], "name": "x"})
    (tmp_path / "a.pkl").write_bytes(content[: int(share * len(content))])
    with pytest.raises(DataError, match=r"a\.pkl is damaged"):
        load_pickle(tmp_path / "a.pkl")
