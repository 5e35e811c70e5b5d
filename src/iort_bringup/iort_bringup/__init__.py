"""Which nodes make a stack, and the two ways to start one: `ros2 launch` and `iort run`."""
