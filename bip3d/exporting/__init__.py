"""`bip3d export`: a trained model as ONNX graphs."""
