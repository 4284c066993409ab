# The distance between two boxes, in the loss and in the matching.
recipe: ../det_tiny.yaml
seeds: [0, 1]
variants:
  l1: {loss.box: l1}
  chamfer: {loss.box: chamfer}
  permuted_corners: {loss.box: permuted_corners}
  wasserstein: {loss.box: wasserstein}
rooms:
  settings:
    preset: small
    train.steps: 1200
