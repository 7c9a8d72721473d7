"""The words that pages, the command line and reports share."""
