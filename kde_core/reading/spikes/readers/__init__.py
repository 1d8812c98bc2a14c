"""Each way in which spikes, events and behaviour are kept, read as `Spikes`."""
