"""The types that the layers share."""
