"""Settings, the loop, and the only code that touches Ray, DeepSpeed and MLflow."""
