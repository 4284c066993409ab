# Whether detection samples help grounding, in runs of equal length.
recipe: ../grounding_tiny_mixed.yaml
seeds: [0, 1]
variants:
  grounding_only: {data.detection_share: 0}
  mixed: {data.detection_share: 0.2}
rooms:
  settings:
    preset: small
    task: grounding
