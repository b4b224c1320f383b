"""Take batch effects out of log values."""
