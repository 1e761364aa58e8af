"""What pickles hold: dicts, lists, numbers, text and little-endian bytes, under a version.

Every later release must open what this one writes. To change a layout, raise its VERSION, keep the
reader of the older one, and add a stored example to the tests.
"""
