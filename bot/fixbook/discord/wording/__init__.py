"""Everything that the bot says, as plain data within Discord's limits."""
