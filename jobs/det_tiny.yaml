# The paper's detection recipe on Swin-T, from ImageNet weights. Give data.train and data.val on the command line.
preset: swin_tiny
data:
  train: ???
  val: ???
