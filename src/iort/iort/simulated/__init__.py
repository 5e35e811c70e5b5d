"""What only a simulated robot has: waypoints, a model, a driver and traffic of the user's own."""
