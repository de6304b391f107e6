"""Data files, here or at a URL, for `count` and ExactLoader. The C++ decides which are data."""
