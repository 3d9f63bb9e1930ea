"""Takes a download, a gradebook and the staff's overrides into an output folder."""
