"""Each fast path beside a plain version of the same job, written the way the papers' code does it."""
