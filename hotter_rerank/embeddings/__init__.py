"""Encoders, and the aggregation of their vectors into one vector per term."""
