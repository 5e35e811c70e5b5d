"""The scenario format: its keys, its JSON Schema, and how a file becomes typed settings."""
