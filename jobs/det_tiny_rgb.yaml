#!/usr/bin/env -S python jobs/train_det.py --config
# det_tiny.yaml for cameras without depth. Where the training data has depth, it is still a target.
preset: swin_tiny
init:
  grounding_dino: IDEA-Research/grounding-dino-tiny
model:
  use_depth: false
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
train:
  batch_size: 8
  steps: 93000
