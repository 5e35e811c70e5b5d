"""A post-disaster cellular network: who is served by which cell, and at what power."""
