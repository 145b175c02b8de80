"""The work of the commands. It serves instructors, and no student's import loads it."""
