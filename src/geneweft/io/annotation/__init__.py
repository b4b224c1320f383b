"""What is known about genes: sets, terms, lists and names."""
