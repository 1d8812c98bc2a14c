"""Reading data as people keep it, with an account of every guess and every cell left out.

bytes or text -> RawTable (formats, text) -> clean-ups and Arrangement (layout) -> Table
Table -> Roles (roles) -> Samples or Rows (select), Trials or Recording (spikes)
"""
