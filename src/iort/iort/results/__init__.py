"""What a run leaves behind: its folder, its figures, and the terminal's view of them."""
