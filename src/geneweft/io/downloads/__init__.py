"""Files from GEO, GO and NCBI, kept in the cache."""
