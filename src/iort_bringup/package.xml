<?xml version="1.0"?>
<package format="3">
  <name>iort_bringup</name>
  <version>0.2.0</version>
  <description>The launch files, and the ROS subcommands of iort. Add iort_gazebo to simulate.</description>
  <maintainer email="maintainers@example.org">iort maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>iort</exec_depend>
  <exec_depend>iort_msgs</exec_depend>
  <exec_depend>iort_ros</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-click</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>util-linux</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
