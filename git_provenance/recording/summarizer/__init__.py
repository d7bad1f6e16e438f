"""Has the user's own model choose a record's goal, reasons and caveats among the sentences of its session.

The model answers with numbers, so the record holds only real quotes. Its one sentence of summary is marked as its own.
"""
