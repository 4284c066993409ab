import math

from hypothesis import given
from hypothesis import strategies as st

from bip3d.data.sampler import micro_batches


@given(st.integers(0, 5), st.integers(1, 40), st.integers(1, 9), st.integers(1, 12))
def test_the_ranks_take_each_sample_once_in_equally_many_and_fewest_passes(step, batch, micro_batch, ranks):
    shares = [micro_batches(step, batch, micro_batch, rank, ranks) for rank in range(ranks)]
    passes = [samples for share in shares for samples in share]
    assert sorted(sample for samples in passes for sample in samples) == list(range(step * batch, (step + 1) * batch))
    assert max(map(len, passes)) <= micro_batch
    assert {len(share) for share in shares} == {math.ceil(math.ceil(batch / ranks) / micro_batch)}
    assert all(shares[0]), "the first rank needs no stand-in"
