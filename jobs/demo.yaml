#!/usr/bin/env -S python jobs/train_det.py --config
# `make demo`: the small model on generated rooms. Orthogonal updates let it learn from half as many samples.
preset: small_seeded
loss:
  class_weight: 4
optimizer:
  orthogonal: 0.3
  lr: 4.0e-3
  text_lr_scale: 1
  warmup_steps: 20
  decay_at: [0.3]
train:
  steps: 720
  batch_size: 8
  micro_batch: 8
  checkpoint_every: 360
  evaluate_every: 360
