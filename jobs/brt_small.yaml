#!/usr/bin/env -S python jobs/train_det.py --config
# The small BrT-style model, on generated rooms unless data.train and data.val are given.
preset: brt_small
