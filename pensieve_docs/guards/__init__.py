"""Guards: the rules of a maxim or decision that the code is checked against.

`guard` and `breaches` import next to nothing, so that a hook can use them without a corpus.
"""
