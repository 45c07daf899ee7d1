"""Training vectors directly on analogies (§4), and what that gains and costs."""
