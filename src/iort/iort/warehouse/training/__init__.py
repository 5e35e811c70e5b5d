"""How the `dqn` planner learns."""
