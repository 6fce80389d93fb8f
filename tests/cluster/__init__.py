"""Real server processes, and what happens when they or their services fail."""
