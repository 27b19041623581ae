"""The network, its fast path, and the trace of one text."""
