#!/usr/bin/env -S python jobs/train_det.py --config
# The full-size BrT-style model. Its sizes and its schedule are our own choices.
preset: brt
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
train:
  batch_size: 8
  steps: 93000
