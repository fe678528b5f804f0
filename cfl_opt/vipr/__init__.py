"""A result and its proof as a certificate in VIPR (Cheung, Gleixner and Steffy, 2017)."""
