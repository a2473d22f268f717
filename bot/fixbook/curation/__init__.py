"""The desk's work, without a screen: unanswered errors, drafts and activity."""
