# The paper's detection recipe on Swin-T, from ImageNet weights: jobs/train_det.py --config jobs/det_tiny.yaml
preset: swin_tiny
data:
  train: shards/train
  val: shards/val
