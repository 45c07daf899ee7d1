"""A seeded random walk through the dashboard, in a real browser. `make walk` runs long ones."""
