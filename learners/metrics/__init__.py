"""Statistics on held-out scores: pure functions of arrays. A figure that is undefined is None."""
