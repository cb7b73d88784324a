"""The panels and the toolbar of the capacity lab."""
