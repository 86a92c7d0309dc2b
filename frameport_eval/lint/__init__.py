"""`lint`: what is wrong with the catalog or the snapshot."""
