"""From a question and text to answers: windows, networks, spans and confidence."""
