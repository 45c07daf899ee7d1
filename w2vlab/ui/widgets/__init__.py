"""The parts that views are made of. Each is a function that gives HTML."""
