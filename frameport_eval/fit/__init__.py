"""`fit-report`: which patches would fit which recipes."""
