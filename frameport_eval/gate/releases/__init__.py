"""What released apps do with an edited recipe."""
