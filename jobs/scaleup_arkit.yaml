#!/usr/bin/env -S python jobs/train_det.py --config
# Swin-B on all four sources of EmbodiedScan v2, for up to 32 GPUs. BIP3D_DATA is what `bip3d shard` wrote.
# The batch, length and rate are our own choice, not yet tried on the full data.
preset: swin_base
init:
  grounding_dino: IDEA-Research/grounding-dino-base  # null starts from ImageNet-22k and BERT
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
optimizer:
  lr: 4.0e-4  # the paper's, times the square root of the larger batch
train:
  batch_size: 32
  samples: 1200000
  zero_stage: 2
  precision: bfloat16
  activation_checkpointing: true
  checkpoint_every: 500
  evaluate_every: 2500
