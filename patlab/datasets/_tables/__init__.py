"""The steps of `read_table`: a file to rows, rows to columns, columns to a Dataset."""
