#!/usr/bin/env -S python jobs/train_det.py --config
# A small model of your own classes, from the shards that `bip3d label` wrote to BIP3D_DATA. See docs/student.md.
preset: student
data:
  train: ${oc.env:BIP3D_DATA}/train
  val: ${oc.env:BIP3D_DATA}/val
