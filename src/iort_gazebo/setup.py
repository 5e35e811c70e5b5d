from setuptools import find_packages, setup

setup(
    name="iort_gazebo",
    version="0.1.0",
    packages=find_packages(),
    package_data={"iort_gazebo": ["worlds/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/iort_gazebo"]),
        ("share/iort_gazebo", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"{n} = iort_gazebo.{n}:main" for n in ("bridge", "window")]},
)
