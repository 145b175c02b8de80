"""`patlab lab`, `release` and `site`: handing the course out."""
