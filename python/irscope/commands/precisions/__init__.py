"""What `irscope precision` does: pairs a float model with its low-precision form, measures and searches."""
