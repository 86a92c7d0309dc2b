"""`report`: one web page with all the results."""
