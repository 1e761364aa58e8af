"""Users' containers -> integer codes in the core."""
