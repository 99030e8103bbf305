"""The commands that drive a real runtime.

The native program hands over to them, and they ask it for every analysis.
"""
