"""The forms that results are written in. They know no feature."""
