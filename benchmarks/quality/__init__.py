"""How much known biology the automatic defaults find, beside their peers, and what they find in noise."""
