"""A patient's state: its variables, and their values just before any minute."""
