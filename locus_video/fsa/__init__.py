"""Factored Shapes and Appearances (Eslami and Williams 2011); see docs/fsa.md."""
