#!/usr/bin/env -S python jobs/train_det.py --config
# Fine-tune a model on a few labelled captures. Give init.model, data.train and data.val.
# The sizes, camera, anchors and preset come from the model. With more captures, raise train.steps.
loss:
  class_cost_growth: 1
  class_cost: 2
optimizer:
  lr: 3.0e-4  # The small preset's own rate forgets much more of the old classes.
  warmup_steps: 30
  decay: linear
  decay_at: [0.3]
train:
  steps: 400
  checkpoint_every: 200
  evaluate_every: 200
