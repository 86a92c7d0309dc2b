"""`diff`, `check` and `accept`: two sides, what differs between them, and whether that is worse."""
