"""The shipped ways to give each robot a cell, a subchannel and a power."""
