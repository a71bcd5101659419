"""A call of every public function, for `peers.functions`.

Each module has `jobs(folder, scale)`, which yields a name and a function to time.
"""
