"""The model folder, and importers for weights that other projects published under their own tensor names."""
