"""Policies judged on stays that they never saw, and the knowledge base on the records."""
