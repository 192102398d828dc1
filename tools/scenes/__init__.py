"""Painted foxes and landscapes, from which the samples are made."""
