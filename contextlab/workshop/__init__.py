"""A trainer's folder for one workshop, and the report for its sponsor."""
