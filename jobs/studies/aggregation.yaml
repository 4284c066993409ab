# Whether a key point's samples are weighted by how well its depth agrees with the image's.
recipe: ../det_tiny.yaml
seeds: [0, 1]
variants:
  plain: {model.decoder.depth_weighted: false}
  depth_weighted: {}
rooms:
  settings:
    preset: small
    train.steps: 1200
