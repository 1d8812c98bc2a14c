"""Many neurons at once: a recording, its population of responses, and tuning curves."""
