"""The textbook models in the user's hands, to be changed and then solved."""
