"""What a study's advice was worth: a fair verdict on each piece, on the whole, and in cases saved."""
