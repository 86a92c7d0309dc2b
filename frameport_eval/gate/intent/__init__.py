"""What the compared commits say is meant."""
