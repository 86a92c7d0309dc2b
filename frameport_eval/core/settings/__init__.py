"""What a user can set, and how the project and its settings are found."""
