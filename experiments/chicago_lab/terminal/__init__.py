"""Results and games at the terminal."""
