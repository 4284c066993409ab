# What each part of the query proposals is worth.
recipe: ../det_tiny_seeded.yaml
seeds: [0, 1]
variants:
  all: {}
  no_depth_prior: {model.spatial.depth_prior: false}
  no_features: {model.seeds.features: false}
  no_votes: {model.seeds.prefer_objects: false}
  augmented: {data.world: {flip: 0.5, turn: 10, scale: 0.1}}
rooms:
  settings:
    preset: small_seeded
    train.steps: 600
