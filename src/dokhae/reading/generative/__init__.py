"""Reading with a sequence-to-sequence model, which writes its answer."""
