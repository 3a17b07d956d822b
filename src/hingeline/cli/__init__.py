"""The hingeline command: one thin file a subcommand."""
