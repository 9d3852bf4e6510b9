"""What every agent is: its interface, its name, and its policy in compiled code."""
