"""What Python's results look like in a notebook. Every picture is one of the app's."""
