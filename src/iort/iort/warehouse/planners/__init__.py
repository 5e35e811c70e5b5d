"""The shipped ways to rank each robot's moves."""
