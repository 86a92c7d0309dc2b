"""Recipes and analyses, turned into checked records."""
