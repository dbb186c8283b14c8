"""The rules for saving and editing notes, and for the lesson book."""
