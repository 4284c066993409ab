"""Turns stored scans into training batches.

`loader.py` drives the steps: `sampler.py` chooses each sample's scan and region, `sample.py` builds the sample with
`transforms.py`, and `collate.py` makes a batch of tensors with the help of `prompts.py`.
"""
