"""What may leave the machine. `policy` decides, and the other modules read what it goes by."""
