"""The paper's own learners: MP-DQN, P-DQN and DQN over every association of the fleet."""
