"""One export of a table beside another: which cases are the same, and what has changed in them."""
