"""The `dokhae` command. Each module parses, calls one library function and prints."""
