"""The Python side of the explorer, whose screens are the TypeScript in `py/explorer`.

A screen asks by name for one of the functions in `requests`. Those call the corpus's public methods.
"""
