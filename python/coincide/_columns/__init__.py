"""Users' containers -> integer codes and their values."""
