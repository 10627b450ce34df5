class EngineError(Exception):
    """A request that the engine cannot meet. The message is fit to show to the person who made it."""
