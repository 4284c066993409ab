# BIP3D against the BrT-style model, with the same steps and world augmentation, and scored on the same views.
settings:
  data.train: ${oc.env:BIP3D_DATA}/train
  data.val: ${oc.env:BIP3D_DATA}/val
  data.views: 8
  data.eval_views: 16
  data.world: {flip: 0.5, turn: 30, scale: 0.15}
seeds: [0, 1]
variants:
  bip3d: {preset: swin_tiny}
  bip3d_rgb: {preset: swin_tiny, model.use_depth: false}
  brt: {preset: brt}
  brt_no_bridges: {preset: brt, model.brt: {conditional_queries: false, point_to_patch: false}}
rooms:
  settings:
    train.steps: 1200
    data.world: {flip: 0, turn: 0, scale: 0}
  variants:
    bip3d: {preset: small}
    bip3d_rgb: {preset: small, model.use_depth: false}
    brt: {preset: brt_small}
    brt_no_bridges: {preset: brt_small, model.brt: {conditional_queries: false, point_to_patch: false}}
