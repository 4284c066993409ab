"""Files and object stores: reading, caching, and writing safely."""
