"""Boxes and their overlap."""
