"""What a change to code reaches: the source behind each rule and action, and behind the analyser."""
