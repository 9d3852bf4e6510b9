"""Each architecture as one torch module, and one compiled evaluator for them all."""
