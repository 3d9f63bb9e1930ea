"""Reads the staff's CSV files and workbooks, however they were saved."""
