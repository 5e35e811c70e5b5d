"""The forms that the nodes take with real robots: on the wall clock, and trusting no link."""
