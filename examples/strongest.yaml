# iort simulate examples/strongest.yaml --allocator examples/strongest.py:Strongest
extends: disaster
allocator:
  settings: {margin_db: 15}
