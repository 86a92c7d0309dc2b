"""`diff`, `check` and `accept`: what differs between two sides, and whether that is worse."""
