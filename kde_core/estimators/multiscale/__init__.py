"""What the estimators of varying width share: their axis, cells of data, and a ladder of widths."""
