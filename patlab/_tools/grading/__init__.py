"""`patlab grade`: from a class's submissions to a gradebook and feedback."""
