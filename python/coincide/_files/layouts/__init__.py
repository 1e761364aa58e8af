"""The readings that fit what the columns hold. Names are evidence; an option is the last word."""
