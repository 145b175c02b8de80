"""What the other subpackages share. Nothing here knows of any one method."""
