"""The web server around the pages: its set-up, guard, gate and join form."""
