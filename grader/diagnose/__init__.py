"""Works out why cases failed: a known mistake, a pattern, or a wrong helper.

Start at `diagnosis.py`, which uses `mistakes.py` and `observe.py`. `carry_forward.py` comes after
it. `recorded.py` lets a handout name mistakes without holding their code.
"""
