"""Draws the views: layers, cut-outs, the matte and the clean plate."""
