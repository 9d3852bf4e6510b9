"""The card game: its rules in compiled form, and the thin layers over them."""
