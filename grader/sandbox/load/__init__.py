"""Loads a student's script or notebook, so that an accident in it costs only itself."""
