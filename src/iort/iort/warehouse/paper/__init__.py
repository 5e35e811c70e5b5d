"""The paper's own learner: four moves, and one Q network from a state and a move."""
