"""The scores as text."""
