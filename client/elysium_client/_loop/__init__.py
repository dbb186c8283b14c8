"""What a model's loop needs: turns and tools."""
