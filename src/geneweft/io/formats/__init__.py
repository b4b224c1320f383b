"""One module for each named file format."""
