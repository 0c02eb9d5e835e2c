class Error(Exception):
    """What the library or the program refused or could not do, in its own words."""

    __module__ = "warpfarm"
