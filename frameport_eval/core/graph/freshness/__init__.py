"""doit's extensions, which keep every result fresh. docs/architecture.md explains how they fit."""
