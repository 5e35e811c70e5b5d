# Everything, with Gazebo Harmonic. Build it from the repository's root.
FROM ros:jazzy-ros-base
WORKDIR /opt/iort
COPY . source
RUN apt-get update \
    && rosdep update --rosdistro jazzy \
    && rosdep install --from-paths source/src --ignore-src --rosdistro jazzy -y \
    && rm -rf /var/lib/apt/lists/*
RUN /ros_entrypoint.sh colcon --log-base /dev/null build --base-paths source/src --merge-install \
    && rm -rf build source
COPY docker/entrypoint /entrypoint
WORKDIR /site
# SIGINT is the signal on which `ros2 launch` ends its nodes in order.
STOPSIGNAL SIGINT
ENTRYPOINT ["/entrypoint"]
CMD ["iort", "run", "disaster", "--no-gui"]
