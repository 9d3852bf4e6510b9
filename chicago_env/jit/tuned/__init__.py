"""The default back end. It builds on Numba's internals, and checks no bounds.

It is written by hand because Numba has no setting for compiling a callee without machine code of
its own, no cache that sees edits in other files, and no bit counts or explicit vectors.
"""
