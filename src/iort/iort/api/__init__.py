"""The functions of `iort` itself, such as `iort.simulate`, which the commands call."""
