from contextlab.formats import duration, number, percent, short, times, usd

__all__ = ["duration", "number", "percent", "short", "times", "usd"]
