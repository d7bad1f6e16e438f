"""Makes records, finishes them, finds them again and carries them across rewrites."""
