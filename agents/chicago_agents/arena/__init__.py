"""Many card games at once, each with its own line-up of agents.

Tournaments and the single-seat views both play through it. Compiled agents move inside one
compiled loop; Python is entered only for plug-ins and for the caller's own decisions.
"""
