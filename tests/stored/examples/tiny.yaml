data: {train: shards, val: shards, views: 2, eval_views: 2}
camera: {width: 64, height: 64}
model:
  width: 8
  heads: 1
  ffn_width: 8
  image: {width: 2, depths: [1, 1, 1, 1], heads: [1, 1, 1, 1], window: 2}
  depth: {width: 1}
  text: {width: 8, heads: 1, ffn_width: 8, positions: 16}
  enhancer: {text_heads: 1, text_width: 8}
  spatial: {width: 8, ffn_width: 8, bins: 4}
  decoder: {layers: 1, heads: 1, learned_points: 1}
  seeds: {count: 8}
optimizer: {warmup_steps: 0}
train: {steps: 4, batch_size: 2, checkpoint_every: 2, workers: 1, max_cores: 1}
