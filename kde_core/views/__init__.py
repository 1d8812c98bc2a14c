"""The views: each turns a table and options into a report. Also their exports and links."""
