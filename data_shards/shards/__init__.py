"""The shard format, and its writer and reader."""
