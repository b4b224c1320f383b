"""Single cells, summed to samples without ever holding the matrix dense."""
