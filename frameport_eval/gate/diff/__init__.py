"""`diff`: all that an edit did."""
