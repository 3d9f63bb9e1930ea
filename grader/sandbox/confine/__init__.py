"""What a sandbox does to shut itself in, before any of the student's code runs."""
