"""One reader for each system's bulk download.

Each has a `SYSTEM` to call it by, `recognises(folder, assignment)`, and `read(folder, reading)`,
which says whose each entry of the folder is. Whatever it leaves out is listed as unused.
"""
