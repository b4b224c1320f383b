"""Tables of any make: from bytes to cells, and from cells to genes and samples."""
