preset: small_seeded
task: detection
output: null
seed: 0
data:
  train: /srv/shards
  val: /srv/shards
  weights: null
  sources: null
  val_sources: null
  cache: null
  cache_gb: 50.0
  prefetch: 4
  rooms: null
  room_cameras:
  - plain
  - square
  - wide
  - portrait
  train_rooms: 600
  val_rooms: 60
  views: 2
  eval_views: 2
  prompts: 1
  prompt_classes: 128
  descriptions: vg
  val_descriptions: vg
  prompt_descriptions:
  - 1
  - 10
  detection_share: 0.0
  heights:
  - -0.2
  - 3.0
  shift: 0.05
  depth_grid_mask: 0.0
  image_grid_mask: 0.0
  world:
    flip: 0.0
    turn: 0.0
    scale: 0.0
  loader_workers: null
camera:
  width: 64
  height: 64
  standardise: true
  focal: null
  interpolation: linear
model:
  architecture: bip3d
  use_depth: true
  fusion: early
  width: 8
  heads: 1
  ffn_width: 8
  image:
    width: 2
    depths:
    - 1
    - 1
    - 1
    - 1
    heads:
    - 1
    - 1
    - 1
    - 1
    window: 2
    drop_path: 0.0
  depth:
    width: 1
    blocks:
    - 1
    - 1
    - 1
    - 1
  text:
    vocabulary: 30522
    width: 8
    layers: 1
    heads: 1
    ffn_width: 8
    positions: 16
    dropout: 0.0
  enhancer:
    layers: 1
    text_heads: 1
    text_width: 8
    points: 1
    fusion_dropout: 0.0
    deformable_dropout: 0.0
  spatial:
    width: 8
    position_embedding: true
    depth_prior: true
    ffn_width: 8
    bins: 4
    near: 0.25
    far: 7.0
  decoder:
    layers: 1
    heads: 1
    anchors: 12
    anchor_angles: false
    learned_points: 1
    depth_weighted: true
    relations: false
    labels: 284
  seeds:
    count: 8
    spacing: 0.25
    features: true
    prefer_objects: true
  brt:
    width: 384
    layers: 12
    heads: 6
    mlp_ratio: 4
    image_points: 20000
    scan_points: 50000
    centres:
    - 2048
    - 1024
    - 512
    - 256
    radius: 0.2
    neighbours: 32
    point_width: 256
    proposals: 256
    proposal_radius: 0.3
    conditional_queries: true
    point_to_patch: true
init:
  model: null
  detect_first: 0.0
  grounding_dino: null
  image: null
  text: null
  quick_start: true
loss:
  box: wasserstein
  class_weight: 3.0
  class_cost: 0.5
  class_cost_growth: 40.0
  depth_weight: 10.0
  vote_weight: 3.0
  image_weight: 0.5
  denoising: 24
optimizer:
  lr: 0.0015
  image_lr_scale: 1.0
  text_lr_scale: 0.5
  betas:
  - 0.9
  - 0.98
  weight_decay: 0.0005
  clip_norm: 10.0
  warmup_steps: 0
  decay: linear
  decay_at:
  - 0.4
train:
  steps: 4
  samples: null
  epochs: null
  batch_size: 2
  micro_batch: 4
  workers: 1
  max_cpu_workers: 4
  max_cores: 1
  device: auto
  precision: auto
  zero_stage: 1
  offload: false
  activation_checkpointing: false
  compile: false
  checkpoint_every: 2
  evaluate_every: 900
  log_every: 20
  resume: false
  restarts: 3
  wait_minutes: 30.0
mlflow:
  uri: sqlite:////srv/mlflow.db
  experiment: study
  parent: 17f87c1352a145e8933ff3baadf830e9
  variant: tiny
