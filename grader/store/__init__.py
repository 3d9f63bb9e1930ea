"""What an output folder keeps between runs: decisions, the class, raw results and history."""
