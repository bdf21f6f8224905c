"""An audit of transcripts in words and pictures: for the terminal, the page and the lessons."""
