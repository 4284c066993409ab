"""`bip3d shard`, `bip3d label` and `bip3d verify`."""
