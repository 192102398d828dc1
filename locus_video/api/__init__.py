"""The calls that the package exports and the command is built on."""
