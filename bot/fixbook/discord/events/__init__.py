"""What the bot does on each command, click, form and message."""
