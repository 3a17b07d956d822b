"""What stands between a page's input and the controls: the flying assists and the autopilot's switches, all traced."""
