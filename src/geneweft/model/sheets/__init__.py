"""What the cells and headings of a sample sheet, and the names of samples, mean."""
