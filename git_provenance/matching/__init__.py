"""Which sessions belong to a change, which slice of each, and which lines. Raw text stays in memory."""
