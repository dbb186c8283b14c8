"""What any server needs, and knows nothing about memory: pacing, downloads and the health of a component."""
