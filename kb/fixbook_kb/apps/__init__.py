"""What fixbook knows of each app: one profile an app."""
