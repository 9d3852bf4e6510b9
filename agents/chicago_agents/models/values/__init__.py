"""Networks that estimate each move's value, over the exact odds."""
