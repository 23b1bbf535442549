"""What is learned from a corpus, and the features that it gives each page."""
