from setuptools import find_packages, setup

SIMULATED = ["allocator", "fleet", "kinematic_fleet", "markers", "mobility", "radio", "recorder"]
STATION = ["allocator", "mobility", "radio", "recorder"]
PROGRAMS = [
    *(f"{node} = iort_ros.{node}:main" for node in (*SIMULATED, "relay")),
    *(f"station_{node} = iort_ros.real.{node}:main" for node in STATION),
    "on_board_fleet = iort_ros.real.fleet:main",
]

setup(
    name="iort_ros",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/iort_ros"]),
        ("share/iort_ros", ["package.xml"]),
    ],
    entry_points={"console_scripts": PROGRAMS},
)
