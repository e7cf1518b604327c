"""One module per group of commands, imported only when one of its commands is given."""
