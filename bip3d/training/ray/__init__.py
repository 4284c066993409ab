"""The part of training that touches Ray: placing, launching and restarting the workers."""
