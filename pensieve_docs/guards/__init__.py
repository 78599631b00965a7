"""Guards: the rules of a maxim or decision that the code is checked against."""
