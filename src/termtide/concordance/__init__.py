"""A corpus as tokens, and the way from words back to the documents that hold them."""
