"""From stored scans to batches: the sample plan, view warping, augmentation and prompts."""
