from setuptools import find_packages, setup

setup(
    name="iort",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["*.npz", "py.typed", "presets/*", "assets/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/iort"]),
        ("share/iort", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["iort = iort.cli.main:main"]},
)
