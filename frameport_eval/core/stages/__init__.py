"""The first tasks of the graph, which every feature builds on."""
