"""What runs in another interpreter: the adapters for runtimes, and the hooks of `irscope record`.

That interpreter has no irscope, and may be as old as Python 3.8. `boot` loads this folder as a package of its
own.
"""
