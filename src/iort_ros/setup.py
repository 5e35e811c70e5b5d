from setuptools import find_packages, setup

NODES = ["allocator", "fleet", "kinematic_fleet", "mobility", "radio", "recorder"]

setup(
    name="iort_ros",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/iort_ros"]),
        ("share/iort_ros", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"{node} = iort_ros.{node}:main" for node in NODES]},
)
