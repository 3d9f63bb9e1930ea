"""Shows results as pages, tables and terminal text. Nothing here grades."""
