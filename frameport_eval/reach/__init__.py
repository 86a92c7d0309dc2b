"""What a change to code reaches: the source behind each rule, each action and the analyser."""
