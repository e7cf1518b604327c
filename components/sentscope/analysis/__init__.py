"""What a vector holds: word benefit, reconstruction, use of the latent, word importance."""
