"""`patlab build` and `patlab verify`: storing and testing lectures and sheets."""
