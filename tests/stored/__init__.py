"""Records what a release stores."""
