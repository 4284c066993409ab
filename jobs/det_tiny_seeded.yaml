#!/usr/bin/env -S python jobs/train_det.py --config
# det_tiny.yaml with query proposals from depth. Any scan gets 900, as many as the anchors give at 18 views.
# Add model.fusion=late for a model that encodes a scan once. Neither has been measured on EmbodiedScan.
preset: swin_tiny
init:
  grounding_dino: IDEA-Research/grounding-dino-tiny
model:
  seeds: {count: 900}
  spatial: {depth_prior: true}
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
