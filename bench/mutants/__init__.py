"""The diff's mutation test: real dumps are edited as files, and no change of their meaning may go unseen.

The editors here know each format's syntax and share no code with irscope's readers, so they also find what a
reader drops. Run it with `./dev mutants`.
"""
