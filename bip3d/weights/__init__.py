"""The model folder, and importers for weights under foreign names."""
