"""Trees: growing, cutting and ordering them."""
