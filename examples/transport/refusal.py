"""The error for input that the example cannot use."""


class Refusal(Exception):
    """The message gives the cause and, where there is one, the option that helps."""
