"""The commands: options, one call into the library, output.

Each imports the library only once it runs, so that help and completion answer at once.
"""
