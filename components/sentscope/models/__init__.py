"""Sentence encoders, the NLI classifier and the text VAE, with saving and loading."""
