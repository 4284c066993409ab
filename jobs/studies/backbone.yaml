# A larger backbone, and ARKitScenes as more training data. It needs EmbodiedScan v2.
# All runs are scored on the three sources of v1.
recipe: ../det_tiny.yaml
seeds: [0, 1]
settings:
  data.val_sources: [scannet, 3rscan, matterport3d]
variants:
  - smaller: {}  # Swin-T
    larger: {preset: swin_base, init.grounding_dino: IDEA-Research/grounding-dino-base}
  - less_data: {data.sources: [scannet, 3rscan, matterport3d]}
    more_data: {}  # with ARKitScenes
rooms:
  settings:
    preset: small
    train.steps: 1200
  variants:
    larger: {model.image.width: 32, model.image.depths: [1, 1, 3, 1]}
    less_data: {data.train_rooms: 300, data.room_cameras: [plain, square, wide]}
