"""Spreads idaten-lab over a Dask cluster. The `idaten-cluster` command is the only interface that is kept stable."""
