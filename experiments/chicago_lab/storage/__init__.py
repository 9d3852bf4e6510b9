"""Result folders: their files' names and versions, and writing to them safely."""
