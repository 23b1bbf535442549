"""The HTTP service: our own routes, and a proxy in front of a cluster."""
