"""One view to a module. Each is a function from a session to HTML."""
