"""Detection scores by the EmbodiedScan protocol."""
