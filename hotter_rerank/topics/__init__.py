"""Topic models and inference."""
