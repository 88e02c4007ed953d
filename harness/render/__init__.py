"""Renderers: each turns records into text, in which users' text is only ever text."""
