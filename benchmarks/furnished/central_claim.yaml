# The paper's central claim: that a pretrained image backbone and the 3D position embedding are what make it work.
# Looks must tell of a class for that, so this needs furnished rooms. docs/benchmarks.md says how to make them.
settings:
  data.train: ${oc.env:BIP3D_DATA}/train
  data.val: ${oc.env:BIP3D_DATA}/test
  data.eval_views: 12
  data.shift: 0
  data.world: {flip: 0.5, turn: 0, scale: 0}
  camera: {width: 192, height: 128}
  loss.class_weight: 4
  optimizer: {orthogonal: 0.3, lr: 3.0e-3, warmup_steps: 20, decay_at: [0.3]}
  train: {steps: 600, checkpoint_every: 600, evaluate_every: 600}
seeds: [0, 1]
variants:
  pretrained: {preset: student}  # a frozen DINOv2
  random: {preset: small_seeded}  # a small Swin, trained from random weights
  no_position: {preset: student, model.spatial.position_embedding: false}
  brt: {preset: brt_small}
  brt_no_bridges: {preset: brt_small, model.brt: {conditional_queries: false, point_to_patch: false}}
