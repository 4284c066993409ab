# Query proposals from depth against the released anchors. The validation curves in MLflow show which learns sooner.
recipe: ../det_tiny.yaml
seeds: [0, 1, 2]
variants:
  released: {}
  suppressed: {model.decoder.suppression: true}
  seeded: {model.seeds.count: 900, model.spatial.depth_prior: true}
  seeded_third: {model.seeds.count: 900, model.spatial.depth_prior: true, train.steps: 31000}
rooms:
  settings:
    train.evaluate_every: 300
  variants:
    released: {preset: small}
    suppressed: {preset: small, model.decoder.suppression: true}
    seeded: {preset: small_seeded}
    seeded_third: {preset: small_seeded, train.steps: 900}
