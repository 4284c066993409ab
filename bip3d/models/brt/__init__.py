"""A detector in the style of Bridged Transformer: point tokens and image patches, bridged by paired queries."""
