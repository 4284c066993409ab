"""`bip3d shard` and `bip3d verify`."""
