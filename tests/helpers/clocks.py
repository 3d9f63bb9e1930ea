"""Moments at which the clocks of some zones change."""

from datetime import datetime

# Clocks that change at 2:00, at midnight, by half an hour, and by two hours.
CHANGES = [
    ("America/New_York", datetime(2027, 3, 14, 2)),
    ("America/New_York", datetime(2027, 11, 7, 2)),
    ("Europe/Berlin", datetime(2027, 10, 31, 3)),
    ("America/Havana", datetime(2024, 3, 10)),
    ("America/Santiago", datetime(2024, 4, 7)),
    ("Australia/Lord_Howe", datetime(2027, 4, 4, 2)),
    ("Antarctica/Troll", datetime(2027, 3, 28, 1)),
]
