"""The one reader of users' files: `records.read_records` streams them, `inspection.inspect` says what was read."""
