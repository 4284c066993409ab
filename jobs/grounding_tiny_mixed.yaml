#!/usr/bin/env -S python jobs/train_grounding.py --config
# grounding_tiny.yaml with one detection sample to four of grounding, which the authors found to score best.
preset: swin_tiny
task: grounding
init:
  model: ${oc.env:BIP3D_DETECTOR}
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
  detection_share: 0.2
optimizer:
  decay_at: [0.8, 0.95]
train:
  batch_size: 8
  steps: 50000
