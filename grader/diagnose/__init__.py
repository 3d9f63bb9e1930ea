"""Works out why cases failed: a known mistake, a pattern, or a wrong helper."""
