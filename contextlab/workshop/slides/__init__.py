"""The slides of a workshop, on reveal.js."""
