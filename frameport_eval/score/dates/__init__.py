"""When each patch was introduced."""
