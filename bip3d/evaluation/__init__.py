"""Scores of detection and grounding by the EmbodiedScan protocol, ensembles, and leaderboard submissions."""
