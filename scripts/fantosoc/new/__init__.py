"""`new`: the example folder."""
