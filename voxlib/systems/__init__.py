"""The comparison methods, all behind one protocol."""
