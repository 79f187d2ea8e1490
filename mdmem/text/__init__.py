"""Plain text: lines, sentences, scripts, Markdown, credentials and hidden content."""
