#!/usr/bin/env -S python jobs/train_det.py --config
# The paper's detection recipe: Swin-T on RGB-D, 240 epochs over EmbodiedScan v1.
# BIP3D_DATA is the folder or URL that `bip3d shard` wrote. On v2 shards, the paper's data is
# data.sources=[scannet,3rscan,matterport3d], and the same for data.val_sources.
preset: swin_tiny
init:
  grounding_dino: IDEA-Research/grounding-dino-tiny  # null starts from ImageNet and BERT
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
train:
  batch_size: 8
  steps: 93000
