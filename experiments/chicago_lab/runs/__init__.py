"""Running configs: training, sweeps and searches, their run folders, and reproducing them."""
