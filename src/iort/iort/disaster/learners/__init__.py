"""What `iort train` can train in the disaster. These need torch."""
