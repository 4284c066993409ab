"""What runs on each worker. Start with `trainer.py`."""
