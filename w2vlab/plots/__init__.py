"""Pure functions from data to pictures. They need no server, and suit light and dark pages."""
