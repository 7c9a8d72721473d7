"""A study's records, checked against its definition, and the stays that it seals."""
