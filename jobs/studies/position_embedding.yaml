# Whether image tokens are told where in the world they are.
recipe: ../det_tiny.yaml
seeds: [0, 1]
variants:
  without: {model.spatial.position_embedding: false}
  with: {}
rooms:
  settings:
    preset: small
    train.steps: 1200
