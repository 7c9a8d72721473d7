"""What serves a live ward: each bed's answer, its reasons and its check against the targets."""
