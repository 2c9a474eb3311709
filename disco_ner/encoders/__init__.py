"""From words to states."""
