"""The flat parts of the window: the side panel, the choice card, the tooltip and the pages."""
