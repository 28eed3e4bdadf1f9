"""Tasks in other people's applications, each judged by the application's own data."""
