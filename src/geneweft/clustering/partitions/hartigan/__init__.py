"""The array-level core of k-means: Hartigan's moves, on coordinates or on a matrix of distances."""
