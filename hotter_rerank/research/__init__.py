"""Tools for studies. A search imports none of them."""
