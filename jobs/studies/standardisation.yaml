# Whether one standard camera helps with cameras that training never saw. All runs are scored on all sources.
recipe: ../det_tiny.yaml
seeds: [0, 1]
variants:
  - stretched: {camera.standardise: false}
    standard: {}
  - one_source: {data.sources: [scannet]}
    all_sources: {}
rooms:
  settings:
    preset: small
    train.steps: 1200
  variants:
    one_source: {data.room_cameras: [plain]}
