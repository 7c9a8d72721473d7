"""The parts of a `Kind`. A kind's app implements each in its own `parts` module of the same name.

Whatever a kind may do in its own way is abstract. An override of a default could be misspelt unnoticed.
"""
