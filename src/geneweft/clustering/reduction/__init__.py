"""Fewer dimensions: principal components and cluster profiles."""
