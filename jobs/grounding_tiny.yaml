#!/usr/bin/env -S python jobs/train_grounding.py --config
# The paper's grounding recipe: two epochs over the descriptions, 1 to 10 in a sample, from a detector.
# BIP3D_DETECTOR is the model folder of a det_tiny.yaml or det_tiny_rgb.yaml run, whose sizes and camera it keeps.
preset: swin_tiny
task: grounding
init:
  model: ${oc.env:BIP3D_DETECTOR}
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
  descriptions: vg  # mini_vg is the benchmark's small split
  val_descriptions: vg
train:
  batch_size: 8
  epochs: 2
