"""Splits every video under a folder, here or on a Dask cluster."""
