"""Plain nn.Modules: tensors in, named predictions out."""
