"""Methods that divide rows into clusters."""
