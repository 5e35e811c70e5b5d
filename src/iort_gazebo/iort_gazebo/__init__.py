"""Makes a Gazebo world from a scenario, and connects it to ROS."""
