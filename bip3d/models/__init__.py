"""The networks. Each is a plain `nn.Module` that takes tensors and returns named predictions."""
