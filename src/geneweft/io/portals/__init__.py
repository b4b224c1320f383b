"""What portals and whole pipelines deliver: which file holds the values, and which the samples."""
