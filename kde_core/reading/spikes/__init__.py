"""Spike times. Every format gives `Spikes`, and one way leads from those to the trials of a rate or a recording.

files -> Spikes (sources) -> one clock (clocks) -> Session (session) -> Trials (trials) or Recording (recording)
"""
