recipe: tiny.yaml
variants:
  tiny: {}
