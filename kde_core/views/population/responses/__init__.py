"""What is shown of a recording with events: each unit's response to them."""
