"""The coefficients: options are checked here, and the core does the rest."""
