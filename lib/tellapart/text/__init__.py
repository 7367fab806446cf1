"""Text to words and hashes: one tokeniser for training and prediction."""
