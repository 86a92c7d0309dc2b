"""What the features share. It imports none of them."""
