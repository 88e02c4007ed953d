"""Shaving: a search for a shorter Python source, in which the judge has the last word."""
