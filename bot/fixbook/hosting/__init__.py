"""What a long-running service needs: databases and limits."""
