"""The panels and the toolbar of the Spiking workspace."""
