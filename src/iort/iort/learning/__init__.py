"""One replay buffer and one training loop for every learner. Only training imports torch."""
