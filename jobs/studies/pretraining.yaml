# What 2D pretraining is worth, with and without depth.
recipe: ../det_tiny.yaml
seeds: [0, 1]
variants:
  - weak: {init.grounding_dino: null}  # ImageNet's Swin-T, and BERT
    strong: {}  # Grounding DINO
  - rgb: {model.use_depth: false}
    rgbd: {}
rooms:
  # Grounding DINO does not fit the small model, so here Swin-T starts from nothing or from ImageNet.
  settings:
    preset: small
    train.steps: 1200
    model.image: {width: 96, depths: [2, 2, 6, 2], heads: [3, 6, 12, 24], window: 7}
    optimizer.image_lr_scale: 0.1
  variants:
    weak: {}
    strong: {init.image: swin_tiny_patch4_window7_224.ms_in1k}
