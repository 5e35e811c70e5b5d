"""The five nodes. Each only converts messages and keeps time; the work is done in `iort`."""
